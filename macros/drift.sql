{# Like model_inputs, but with the clock and the calendar blanked, so that scores drift only if customers do. #}
{% macro timeless_inputs(relation) %}
    {% set exempt = [] %}
    {% for feature in rows_of(ref('drift_exemptions')) %}
        {% do exempt.append(adapter.quote('feature__' ~ feature.feature)) %}
    {% endfor %}
    select * {{ 'except (' ~ exempt | join(', ') ~ ')' if exempt }} from {{ relation }}
{% endmacro %}


{# The population stability index of today's customers against each model's frozen bins. #}
{% macro drift(models, baselines, scores) %}
    {% set watched = rows_of(ref('feature_catalog'), 'feature in (select feature from ' ~ baselines ~ ')') %}
    with baseline as (

        select * from {{ baselines }}
        where model_version in (select model_version from {{ models }})

    ),

    today as (

        select feature, number, level, count(*) as n
        from ({{ long_features(ref('drift_sample'), ['customer_id'], watched) }}) as long_rows
        group by all

    ),

    observed as (

        select watched.action_id, today.*
        from today
        inner join (select distinct action_id, feature from baseline) as watched on today.feature = watched.feature
        union all
        select action_id, '(uplift)', uplift, null, 1 from {{ scores }}

    ),

    counted as (

        select action_id, feature, bin, sum(n) as n
        from ({{ in_bins('observed', 'baseline') }}) as binned
        group by all

    ),

    shares as (

        select
            baseline.model_version,
            baseline.action_id,
            baseline.feature,
            baseline.n as n_before,
            coalesce(counted.n, 0) as n_now,
            greatest(1e-4, baseline.n / sum(baseline.n) over by_feature) as share_before,
            greatest(1e-4, counted.n / sum(counted.n) over by_feature) as share_now
        from baseline
        left join counted
            on baseline.action_id = counted.action_id and baseline.feature = counted.feature and baseline.bin = counted.bin
        window by_feature as (partition by baseline.action_id, baseline.feature)

    ),

    indices as (

        select
            model_version,
            action_id,
            feature,
            round(sum((share_now - share_before) * ln(share_now / share_before)), 8) as psi,
            {# What chance alone exceeds about once in ten thousand: a chi-square's tail, scaled by the sample sizes. #}
            (count(*) + 5 * sqrt(2 * count(*))) * (1 / sum(n_before) + 1 / nullif(sum(n_now), 0)) as noise_ceiling
        from shares
        where n_before + n_now > 0
        group by all

    )

    select
        indices.action_id,
        indices.feature,
        indices.psi,
        case
            when exempt.feature is not null then 'exempt'
            when indices.noise_ceiling is null or indices.noise_ceiling > greatest(settings.psi_warn, indices.psi)
                then 'insufficient_data'
            when indices.psi > settings.psi_fail then 'retrain'
            when indices.psi > settings.psi_warn then 'alert'
            else 'ok'
        end as status,
        indices.model_version
    from indices
    cross join {{ ref('run_settings') }} as settings
    left join {{ ref('drift_exemptions') }} as exempt on indices.feature = exempt.feature
{% endmacro %}
