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


{# The families' inputs that can be censored, as {name: its node and kinds}, and the (family, input) literals of those that cannot. #}
{% macro dated_inputs(families) %}
    {% set dated = {} %}
    {% set undated = [] %}
    {% for family in families %}
        {% for name, input in family_inputs(family).items() if not input.config.meta.get('static') %}
            {% set kinds = dated[name].kinds if name in dated else column_kinds('select * from ' ~ input.relation_name) %}
            {% if 'known_on' in kinds %}
                {% do dated.update({name: {'node': input, 'kinds': kinds}}) %}
            {% else %}
                {% do undated.append([text_literal(family.name), text_literal(name)]) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return({'dated': dated, 'undated': undated}) }}
{% endmacro %}


{# What changes when the `dated` inputs are censored: a row for each family, cutoff and variant. #}
{% macro censored_replays(families, cutoffs, dated) %}
    {% if dated %}with{% endif %}
    {% for name, input in dated.items() %}
        sample_{{ name }} as (
            select * from {{ input.node.relation_name }}
            {% if 'customer_id' in input.kinds %}
                where customer_id in (select customer_id from {{ ref('leakage_sample') }})
            {% endif %}
        ){{ ',' if not loop.last }}
    {% endfor %}
    {{ literal_rows({'family': 'string', 'cutoff': 'date', 'variant': 'string', 'changed': 'string', 'repeats': 'boolean'}, []) }}
    {% for family in families if cutoffs %}
        {{ censored_family(family, cutoffs, dated) }}
    {% endfor %}
{% endmacro %}


{% macro censored_family(family, cutoffs, dated) %}
    {% set features, inputs = family_features(family), family_inputs(family) | select('in', dated) | list %}
    {% for row in cutoffs %}
        {% set cutoff = "cast('" ~ row.cutoff ~ "' as date)" %}
        {% set spine = {'feature_spine': '(select customer_id, ' ~ cutoff ~ ' as as_of from ' ~ ref('leakage_sample') ~ ')'} %}
        {% set whole = dict(spine) %}
        {% for name in inputs %}{% do whole.update({name: 'sample_' ~ name}) %}{% endfor %}
        union all
        select * from (
            with whole as ({{ replay(family, whole) }})
            {% for variant in ['deleted', 'scrambled'] %}
                {% set changed = dict(spine) %}
                {% for name in inputs %}
                    {% do changed.update({name: '(' ~ censored(dated[name].node, dated[name].kinds, cutoff, variant) ~ ')'}) %}
                {% endfor %}
                select
                    '{{ family.name }}' as family,
                    {{ cutoff }} as cutoff,
                    '{{ variant }}' as variant,
                    {{ differing_features(features) }} as changed,
                    count(whole.customer_id) > count(distinct whole.customer_id) as repeats
                from whole
                full join ({{ replay(family, changed) }}) as changed on whole.customer_id = changed.customer_id
                {{ 'union all' if not loop.last }}
            {% endfor %}
        ) as variants
    {% endfor %}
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
