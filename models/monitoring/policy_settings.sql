-- A revert brings back the earlier settings, but never spends more or reaches further than today's allow.
with reverted as (

    select distinct * except (action_id, model_version) from {{ ref('reverted_policy') }}

)

select
    settings.as_of,
    settings.holdout_share,
    settings.salt,
    {% for name in ['control_share', 'explore_share', 'learning_share', 'test_size', 'rotation'] %}
        coalesce(reverted.{{ name }}, settings.{{ name }}) as {{ name }},
    {% endfor %}
    least(reverted.budget, settings.budget) as budget,
    settings.eligibility,
    coalesce(reverted.eligibility, '{}') as reverted_eligibility
from {{ ref('run_settings') }} as settings
left join reverted on true
