{{ config(materialized='replaced_view') }}

with sizes as (

    select
        count(*) as actions,
        count(*) = (select count(*) from {{ ref('retrain_plan') }} where has_both_arms) as fits_all
    from {{ ref('fit_plan') }}

),

-- Training rows may be a sample already, of the households with the lowest hashes.
spans as (

    select
        action_id,
        (max(household_hash) + 1) / count(*) as hashes_a_row
    from {{ ref('fitting_set') }}
    where is_held_out
    group by all

)

select
    fitting.*,
    -- These comparisons take many scores of every row, so the rows are capped.
    sizes.fits_all and fitting.randomised and not fitting.is_model_pick
    and fitting.household_hash < spans.hashes_a_row * 1e6 / power(sizes.actions, 2) as compares_policies,
    fitting.household_hash < spans.hashes_a_row * 2e5 / sizes.actions as compares_learners
from {{ ref('fitting_set') }} as fitting
inner join spans on fitting.action_id = spans.action_id
cross join sizes
where fitting.is_held_out
