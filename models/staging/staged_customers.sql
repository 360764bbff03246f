{{ config(materialized='replaced_table') }}
{% set experiment = input_table('experiment') %}
{% set source = experiment if experiment.provided else input_table('customers') %}
{% set long_ago = "cast('1900-01-01' as timestamp)" %}
-- depends_on: {{ ref('erased_keys') }}
-- depends_on: {{ ref('repeated_keys') }}, {{ ref('staged_experiment') }}, {{ ref('staged_orders') }}, {{ ref('run_settings') }}

{% if experiment.provided %}

    {% set scored = input_table('experiment_score') %}
    with versions as (

        select
            customer_id,
            household_id,
            {% for name in (source.features | list + source.protected) | unique %}extra_{{ name }},{% endfor %}
            cast(assigned_at as date) - 1 as known_on,
            {{ not scored.provided }} as in_audience
        from {{ ref('staged_experiment') }}
        {% if scored.provided %}
            union all
            select
                kept.customer_id,
                kept.household_id,
                {% for name in (source.features | list + source.protected) | unique %}
                    {{ 'kept.extra_' ~ name if name in scored.features or name in scored.protected else 'null' }},
                {% endfor %}
                settings.as_of - 1 as known_on,
                true as in_audience
            from {{ kept_rows('experiment_score') }} as kept
            cross join {{ ref('run_settings') }} as settings
        {% endif %}

    )

    select
        *,
        known_on as effective_on,
        case when in_audience then 1 else 0 end as version_order,
        cast(null as string) as site_id,
        cast(null as string) as acquisition_channel
    from versions

{% elif source.provided %}

    select
        * except (created_at, effective_at, loaded_at, row_location, rejected_because),
        {{ known_on('coalesce(effective_at, created_at, ' ~ long_ago ~ ')') }} as known_on,
        true as in_audience,
        cast(coalesce(effective_at, loaded_at, created_at, {{ long_ago }}) as date) as effective_on,
        row_number() over (partition by customer_id order by coalesce(effective_at, loaded_at) nulls first)
            as version_order
    from {{ kept_rows('customers') }} as kept

{% else %}

    select
        customer_id,
        cast(null as string) as household_id,
        min(known_on) as known_on,
        true as in_audience,
        min(known_on) as effective_on,
        1 as version_order,
        cast(null as string) as site_id,
        cast(null as string) as acquisition_channel
    from {{ ref('staged_orders') }}
    group by customer_id

{% endif %}
