{#
    Nearly every figure of evidence is a mean of a per-row term, so this macro gives all the estimates and standard
    errors. Households are the clusters. A paired comparison is the mean of a row-wise difference.

    `terms` has the `keys`, household_id, weight and term. With `strata`, the estimate is the sum of each stratum's mean:
    a difference between arms is two strata, with the controls' terms negated. `extras` are further {name: aggregate}.

    Memory grows with the number of keys times households. So many means of the same rows are better given side by side
    than one below another: with `suffixes` _a and _b, the columns term_a and term_b give estimate_a, std_error_a and so
    on. A row counts in all of these means, or in none if its first term is NULL.
#}
{% macro clustered_mean(terms, keys, strata=[], extras={}, suffixes=['']) %}
    {% set by_key, by_stratum = keys | join(', '), (keys + strata) | join(', ') %}
    with by_household as (

        select
            {{ by_stratum }},
            household_id,
            {% for name, value in extras.items() %}sum({{ value }}) as {{ name }},{% endfor %}
            {% for suffix in suffixes %}sum(weight * term{{ suffix }}) as total{{ suffix }},{% endfor %}
            sum(weight) as weight
        from {{ terms }}
        where term{{ suffixes[0] }} is not null
        group by {{ by_stratum }}, household_id

    ),

    by_stratum as (

        select
            {{ by_stratum }},
            {% for suffix in suffixes %}sum(total{{ suffix }}) / sum(weight) as stratum_mean{{ suffix }},{% endfor %}
            sum(weight) as stratum_weight
        from by_household
        group by {{ by_stratum }}

    ),

    influences as (

        {# Without strata, each household has one row already. #}
        {% set over_strata = 'sum' if strata else '' %}
        select
            {% for key in keys %}by_household.{{ key }},{% endfor %}
            {% for name in extras %}{{ over_strata }}({{ name }}) as {{ name }},{% endfor %}
            {% for suffix in suffixes %}
                {{ over_strata }}(total{{ suffix }} / stratum_weight) as contribution{{ suffix }},
                {{ over_strata }}((total{{ suffix }} - weight * stratum_mean{{ suffix }}) / stratum_weight) as influence{{ suffix }},
            {% endfor %}
            {{ over_strata }}(weight) as weight
        from by_household
        inner join by_stratum
            on {% for key in keys + strata %}by_household.{{ key }} is not distinct from by_stratum.{{ key }}{{ ' and ' if not loop.last }}{% endfor %}
        {% if strata %}group by {% for key in keys %}by_household.{{ key }}, {% endfor %}household_id{% endif %}

    )

    select
        {{ by_key }},
        {% for name in extras %}sum({{ name }}) as {{ name }},{% endfor %}
        sum(weight) as weight,
        {# Rounding removes the last bits, which depend on the order of a sum. #}
        {% for suffix in suffixes %}
            round(sum(contribution{{ suffix }}), 10) as estimate{{ suffix }},
            round(sqrt(sum(influence{{ suffix }} * influence{{ suffix }}) * count(*) / nullif(count(*) - 1, 0)), 10)
                as std_error{{ suffix }}{{ ',' if not loop.last }}
        {% endfor %}
    from influences
    group by {{ by_key }}
{% endmacro %}


{#
    Rows of the estimate log, from `terms` with action_id, metric, subject, bin, label, household_id, treated, weight,
    predicted and term. A lift measured without one of the arms is NULL, and its counts show why.
#}
{% macro estimates(terms, needs_both_arms=true, strata=[]) %}
    {% set means = clustered_mean(terms, ['action_id', 'metric', 'subject', 'bin', 'label'], strata, estimate_totals()) %}
    {{ estimate_rows('(' ~ means ~ ')', needs_both_arms) }}
{% endmacro %}


{# The `extras` of clustered_mean that a row of the estimate log needs. #}
{% macro estimate_totals() %}
    {{ return({
        'n_treated': 'case when treated then 1 else 0 end',
        'n_control': 'case when treated then 0 else 1 end',
        'predicted_total': 'weight * cast(predicted as double)',
    }) }}
{% endmacro %}


{# Means that were taken with estimate_totals, in the columns of the estimate log. #}
{% macro estimate_rows(means, needs_both_arms=true) %}
    {% set measurable = 'n_treated > 0 and n_control > 0' if needs_both_arms else 'true' %}
    select
        action_id,
        metric,
        cast(subject as string) as subject,
        cast(bin as int) as bin,
        cast(label as string) as label,
        cast(n_treated as bigint) as n_treated,
        cast(n_control as bigint) as n_control,
        round(predicted_total / weight, 10) as predicted,
        case when {{ measurable }} then estimate end as estimate,
        case when {{ measurable }} then std_error end as std_error
    from {{ means }} as means
{% endmacro %}


{# An estimate with its 95% interval, as name, name_low and name_high. #}
{% macro with_interval(name, estimate='estimate', std_error='std_error') -%}
    {{ estimate }} as {{ name }},
    {{ estimate }} - 1.96 * {{ std_error }} as {{ name }}_low,
    {{ estimate }} + 1.96 * {{ std_error }} as {{ name }}_high
{%- endmacro %}


{# The doubly robust score: its mean over any group chosen without looking at outcomes is that group's uplift. #}
{% macro doubly_robust(outcome, if_control, if_treated) -%}
    {{ if_treated }} - {{ if_control }} + case
        when treated then ({{ outcome }} - {{ if_treated }}) / probability
        else -({{ outcome }} - {{ if_control }}) / (1 - probability)
    end
{%- endmacro %}


{# The weighted share of rows below a value, with half of those equal to it: tied values share a rank. #}
{% macro mid_rank(value, partition, weight='weight') -%}
    (
        sum({{ weight }}) over (partition by {{ partition }} order by {{ value }})
        - sum({{ weight }}) over (partition by {{ partition }}, {{ value }}) / 2
    ) / sum({{ weight }}) over (partition by {{ partition }})
{%- endmacro %}
