-- More than seven actions share seven actions' rows, which bounds the time and memory of judging them.
with plan as (

    select
        plan.action_id,
        plan.fit_reason,
        settings.max_training_rows * least(1, 7 / count(*) over ()) / plan.closed_rows as sampled_share
    from {{ ref('retrain_plan') }} as plan
    cross join {{ ref('run_settings') }} as settings
    where plan.has_both_arms

),

due as (

    select
        assignments.* except (household_id),
        plan.sampled_share,
        {{ household_of('assignments', 'customers') }} as household_id
    from {{ ref('all_assignments') }} as assignments
    inner join plan on assignments.action_id = plan.action_id and plan.fit_reason is not null
    inner join {{ ref('campaigns') }} as campaigns on {{ in_campaign('assignments', 'campaigns') }} and campaigns.is_used
    left join {{ ref('current_customers') }} as customers on assignments.customer_id = customers.customer_id

),

capped as (

    select
        due.*,
        {{ household_hash('due.household_id') }} as household_hash,
        {{ selection_weight('due.selection_probability') }} as raw_weight
    from due
    where {{ household_hash('due.household_id') }} < power(2, 40) * due.sampled_share

)

select
    * except (probability, raw_weight, sampled_share, selection_probability, outcome_if_control),
    row_number() over (order by action_id, customer_id, assigned_at, campaign_id) as row_id,
    round(raw_weight / avg(raw_weight) over (partition by action_id, assigned_on), 8) as weight,
    {{ treated_probability() }} as probability
from capped
