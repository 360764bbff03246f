{{ config(materialized='replaced_view') }}

select
    plan.*,
    fitted.model_version,
    fitted.model
from {{ ref('fit_plan') }} as plan
inner join {{ ref('fitted_models') }} as fitted on plan.action_id = fitted.action_id and fitted.purpose = 'serve'
