with held_out as ({{ judged_rows(ref('held_out_scores')) }})

-- Each fold's model has its own level, which is no part of how it ranks.
select * except (expected_value, measured_profit)
from ({{ ranked('held_out', 'action_id, candidate, fold') }}) as ranked
