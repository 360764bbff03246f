select *
from ({{ usable_models(history('model_registry')) }}) as usable
where promoted
qualify row_number() over (partition by action_id order by fit_number desc) = 1
