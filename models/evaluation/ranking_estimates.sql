{% set points = [] %}
{% for tenths in range(1, 11) %}
    {% set depth = tenths ~ ' / 10' %}
    {% do points.append({'metric': 'gain', 'bin': tenths, 'suffix': '_gain_' ~ tenths, 'term': 'effect * ' ~ in_top(depth)}) %}
    {% do points.append({
        'metric': 'gain_over_random', 'bin': tenths, 'suffix': '_over_random_' ~ tenths,
        'term': '(effect - mean_effect) * (' ~ in_top(depth) ~ ' - ' ~ depth ~ ')',
    }) %}
{% endfor %}

with served as (

    select
        *,
        {{ mid_rank('predicted_outcome', 'action_id') }} as outcome_rank
    from {{ ref('ranked_rows') }}
    where candidate = 'served'

),

lifts as (

    {{ terms('qini', 'qini_term', predicted='(mid_rank - 0.5) * direction * uplift') }} from served
    union all
    {{ terms('auuc', 'effect * mid_rank') }} from served
    union all
    {{ terms('top_decile_lift', 'effect', predicted='uplift', weight='weight * ' ~ in_top(0.1)) }}
    from served
    where {{ in_top(0.1) }} > 0
    union all
    {{ terms('decile_lift', 'effect', bin='10 - floor(10 * mid_rank)', predicted='uplift') }} from served

),

-- Every row counts at all twenty points of the two gain curves. The points are columns until the means are taken,
-- because twenty copies of each row do not fit in memory.
curve_terms as (

    select
        action_id,
        household_id,
        treated,
        {% for point in points %}
            {{ point.term }} as term{{ point.suffix }},
        {% endfor %}
        cast(null as double) as predicted,
        cast(weight as double) as weight
    from served

),

curve_means as (

    {{ clustered_mean('curve_terms', ['action_id'], extras=estimate_totals(), suffixes=points | map(attribute='suffix') | list) }}

),

points as (

    select
        metrics.metric,
        depths.n as bin
    from ({{ literal_rows({'metric': 'string'}, [["'gain'"], ["'gain_over_random'"]]) }}) as metrics
    cross join ({{ counting(1, 10) }}) as depths

),

curves as (

    select
        curve_means.*,
        points.metric,
        points.bin,
        {% for column in ['estimate', 'std_error'] %}
            case
                {% for point in points %}
                    when points.metric = '{{ point.metric }}' and points.bin = {{ point.bin }}
                        then curve_means.{{ column }}{{ point.suffix }}
                {% endfor %}
            end as {{ column }},
        {% endfor %}
        cast(null as string) as subject,
        cast(null as string) as label
    from curve_means
    cross join points

),

outcomes as (

    {{ terms('reliability', 'outcome', subject='scale', bin='1 + floor(10 * outcome_rank)', predicted='predicted_outcome') }} from served

)

{{ estimates('lifts') }}
union all
{{ estimate_rows('curves') }}
union all
{{ estimates('outcomes', needs_both_arms=false) }}
