{{ config(materialized='replaced_view') }}

{% set names = ['budget', 'control_share', 'explore_share', 'learning_share', 'test_size', 'rotation', 'eligibility'] %}

with models as (

    select {{ join_text('model_version', "','") }} as versions from {{ ref('champion_models') }}

)

select
    policy.as_of,
    substr(md5(concat_ws(
        '|',
        {% for name in names %}
            policy.{{ name }},
        {% endfor %}
        models.versions
    )), 1, 12) as policy_id,
    {% for name in names %}
        policy.{{ name }},
    {% endfor %}
    settings.salt,
    settings.suppression_rows,
    actions.action_id,
    actions.model_version
from {{ ref('action_policies') }} as actions
cross join models
cross join {{ ref('policy_settings') }} as policy
inner join {{ ref('run_settings') }} as settings on settings.makes_list
