{#
    A family is replayed as training would, with all its cutoffs in one spine and nothing hidden. Each trial replays one
    cutoff by itself, and must give the same values: with the future 'deleted' or 'scrambled', or left 'alone'.
#}
{% macro compared_replays(family, cutoffs, inputs) %}
    {% set trials = [["'alone'", cutoffs[0]], ["'scrambled'", cutoffs[0]]] %}
    {% for cutoff in cutoffs %}{% do trials.append(["'deleted'", cutoff]) %}{% endfor %}
    select
        {{ text_literal(family.name) }} as family,
        cast(coalesce(whole.as_of, changed.as_of) as date) as cutoff,
        coalesce(whole.leakage_variant, changed.leakage_variant) as variant,
        {{ differing_features(family_features(family)) }} as changed,
        count(whole.customer_id) > count(distinct whole.customer_id) as repeats
    from (
        select trials.variant as leakage_variant, replayed.*
        from ({{ sampled_replay(family, cutoffs, inputs) }}) as replayed
        inner join ({{ literal_rows({'variant': 'string', 'cutoff': 'date'}, trials) }}) as trials on replayed.as_of = trials.cutoff
    ) as whole
    full join (
        {% for variant, cutoff in trials %}
            select {{ variant }} as leakage_variant, replayed.*
            from ({{ sampled_replay(family, [cutoff], inputs, variant | trim("'")) }}) as replayed
            {{ 'union all' if not loop.last }}
        {% endfor %}
    ) as changed
        on whole.leakage_variant = changed.leakage_variant and whole.as_of = changed.as_of and whole.customer_id = changed.customer_id
    group by 2, 3
{% endmacro %}


{# A family's SQL for the sampled customers at the cutoffs. A variant that censors the inputs takes a single cutoff. #}
{% macro sampled_replay(family, cutoffs, inputs, variant=none) %}
    {% set stand_ins = {'feature_spine':
        '(select sampled.customer_id, dates.as_of from ' ~ ref('leakage_sample') ~ ' as sampled cross join ('
        ~ literal_rows({'as_of': 'date'}, cutoffs | batch(1) | list) ~ ') as dates)'
    } %}
    {% for name in family_inputs(family) if name in inputs %}
        {% do stand_ins.update({name:
            '(' ~ censored(inputs[name].node, inputs[name].kinds, cutoffs[0], variant) ~ ')'
            if variant in ['deleted', 'scrambled'] else 'sample_' ~ name
        }) %}
    {% endfor %}
    {{ return(replay(family, stand_ins)) }}
{% endmacro %}


{#
    A table as it would have stood before the cutoff ('deleted'), or with everything after the cutoff given to other
    customers ('scrambled'). A row dates from its `known_on`. Later dates inside earlier rows, such as a membership's
    end, are the future too, unless the model's meta lists them as `known_ahead`.
#}
{% macro censored(input, kinds, cutoff, variant) %}
    {% set known_ahead = input.config.meta.get('known_ahead', []) %}
    select
        {% for name, kind in kinds.items() %}
            {% set column = 'sampled.' ~ adapter.quote(name) %}
            {% if kind == 'time' and name != 'known_on' and name not in known_ahead and variant == 'deleted' %}
                case when {{ column }} < {{ cutoff }} then {{ column }} end
            {% elif name == 'customer_id' and variant == 'scrambled' %}
                case when sampled.known_on >= {{ cutoff }} then others.other_id else {{ column }} end
            {% elif kind == 'number' and variant == 'scrambled' %}
                case when sampled.known_on >= {{ cutoff }} then -{{ column }} else {{ column }} end
            {% else %}
                {{ column }}
            {% endif %}
            as {{ adapter.quote(name) }}{{ ',' if not loop.last }}
        {% endfor %}
    from sample_{{ input.name }} as sampled
    {% if variant == 'deleted' %}
        where sampled.known_on is null or sampled.known_on < {{ cutoff }}
    {% elif 'customer_id' in kinds %}
        inner join {{ ref('leakage_sample') }} as others on sampled.customer_id = others.customer_id
    {% endif %}
{% endmacro %}


{# The names of the features that differ between two replays of a family, as one aggregated text. #}
{% macro differing_features(features) %}
    concat_ws(
        ', ',
        max(case when whole.customer_id is null or changed.customer_id is null then 'which customers have a row' end)
        {% for name, kind in features.items() %}
            {% set a, b = 'whole.' ~ adapter.quote(name), 'changed.' ~ adapter.quote(name) %}
            , max(case
                when {{ a }} is not distinct from {{ b }} then null
                {# A sum of doubles depends on the order of its terms. #}
                {% if kind == 'number' %} when abs({{ a }} - {{ b }}) <= 1e-9 * (1 + abs({{ a }})) then null {% endif %}
                else {{ text_literal(name) }}
            end)
        {% endfor %}
    )
{% endmacro %}
