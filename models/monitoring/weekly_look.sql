-- Calibration and decay are looked at once a week: more looks would cost time and raise false alarms.
select settings.as_of
from {{ ref('run_settings') }} as settings
where not settings.is_experiment and not exists (
    select 1 from {{ history('monitor_log') }} as looks
    where looks.monitor = 'calibration' and looks.as_of between settings.as_of - 6 and settings.as_of
)
