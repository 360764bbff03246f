select
    customer_id,
    purpose,
    granted,
    effective_at,
    {{ known_on('effective_at') }} as known_on,
    false as is_remembered
from {{ kept_rows('consent') }} as kept

union all

-- Features obey consent for vehicle data, so they too must see a withdrawal that the export has lost.
select logged.customer_id, logged.written_channel, false, logged.starts_at, logged.known_on, true
from {{ source('nextbest_state', 'bar_log') }} as logged
anti join {{ source('nextbest_state', 'bar_end_log') }} as ends on logged.bar_id = ends.bar_id
anti join (select * from {{ kept_rows('consent') }} as kept where purpose = 'vehicle_data' and not granted) as withdrawn
    on logged.customer_id = withdrawn.customer_id and logged.starts_at = withdrawn.effective_at
where logged.kind = 'withdrawal' and logged.written_channel = 'vehicle_data'
