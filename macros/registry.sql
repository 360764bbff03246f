{# Registry rows that fit today's input, action definitions and features, and that knew nothing later than today. #}
{% macro usable_models(registry) %}
    select registry.*
    from {{ registry }} as registry
    inner join {{ ref('action_definitions') }} as definitions
        on registry.action_id = definitions.action_id and registry.definition = definitions.definition
    inner join {{ ref('run_settings') }} as settings on registry.trained_on <= settings.as_of
    where coalesce(registry.trained_on >= definitions.paused_until, true) and exists (
        select 1 from {{ ref('campaigns') }} as campaigns
        cross join (select count(distinct customer_digest) as erased from {{ source('nextbest_state', 'erasure_log') }}) as erasures
        {# An erasure takes a row out of the campaign, which must not retire the model, its pin and the gate with it. #}
        where
            campaigns.action_id = registry.action_id
            and campaigns.witness = registry.witness
            and registry.witness_treated - campaigns.n_treated between 0 and erasures.erased
            and registry.witness_control - campaigns.n_control between 0 and erasures.erased
    )
{% endmacro %}


{# The serving models' rows of the estimate log, for the given metrics. #}
{% macro champion_estimates(metrics) -%}
    (
        select * from {{ ref('estimate_log') }}
        where
            metric in ('{{ metrics | join("', '") }}')
            and model_version in (select model_version from {{ ref('champion_models') }})
    )
{%- endmacro %}
