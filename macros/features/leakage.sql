{# The leakage test, as a query of (family, cutoff, variant, message). A family with no message has passed. #}
{% macro leakage_verdicts() %}
    {% set cutoffs = rows_of(ref('leakage_cutoffs'), order_by='cutoff') %}
    {% set families = feature_families() %}
    {% set plan = replay_plan(families if cutoffs else []) %}
    with
    {% for name, input in plan.inputs.items() %}
        sample_{{ name }} as (
            select * from {{ input.node.relation_name }}
            {% if 'customer_id' in input.kinds %}
                where customer_id in (select customer_id from {{ ref('leakage_sample') }})
            {% endif %}
        ),
    {% endfor %}

    replays as (

        {{ literal_rows({'family': 'string', 'cutoff': 'date', 'variant': 'string', 'changed': 'string', 'repeats': 'boolean'}, []) }}
        {% for family in plan.families %}
            union all
            {{ compared_replays(family, family_cutoffs(family, cutoffs), plan.inputs) }}
        {% endfor %}

    )

    {# Repeated rows or mixed dates make the other replays differ too, so only that cause is reported. #}
    select
        family,
        cutoff,
        variant,
        case
            when bool_or(repeats) over (partition by family)
                then concat(family, ' returns several rows for one customer_id and as_of. Group by both.')
            when variant = 'alone' and changed <> ''
                then concat(
                    family, ' mixes dates: ', changed, ' changed for ', cutoff, ' when later dates were in the spine, as in training. ',
                    'Group, partition and join by as_of as well as customer_id.'
                )
            when changed <> '' and not bool_or(variant = 'alone' and changed <> '') over (partition by family)
                then concat(
                    family, ' reads the future: ', changed, ' changed when data from ', cutoff, ' on was ', variant,
                    '. Join each input on known_on < spine.as_of, ignore later dates inside earlier rows, and group by as_of.'
                )
        end as message
    from replays

    union all

    select family, null as cutoff, variant, message
    from ({{ literal_rows({'family': 'string', 'variant': 'string', 'message': 'string'}, plan.refusals) }}) as refusals
{% endmacro %}


{# The body of the dbt test when it has to replay the families itself. It replays them once, and prints the reasons. #}
{% macro fresh_leakage_failures() %}
    {% do use_any_model() %}
    {% set messages = [] %}
    {% for row in run_query(
        'select min(message) as message from (' ~ leakage_verdicts() ~ ') as verdicts '
        ~ 'where message is not null group by family, cutoff is null order by 1'
    ) %}
        {% do log('nextbest: ' ~ row.message, info=true) %}
        {% do messages.append([text_literal(row.message)]) %}
    {% endfor %}
    {{ literal_rows({'message': 'string'}, messages) }}
{% endmacro %}


{#
    The `families` that can be replayed; the `inputs` that can be censored, as {name: its node and kinds}; and `refusals`,
    the (family, variant, message) literals for whatever escapes the test.
#}
{% macro replay_plan(families) %}
    {% set plan = {'families': [], 'inputs': {}, 'refusals': []} %}
    {% for family in families %}
        {% set refusals = [] %}
        {% set undeclared = undeclared_tables(family) %}
        {% if undeclared %}
            {% do refusals.append(['undeclared',
                'it reads ' ~ undeclared | join(', ') ~ ' directly. Use ref() or source() for every table.'
            ]) %}
        {% else %}
            {% do plan.families.append(family) %}
        {% endif %}
        {% for name, input in family_inputs(family).items() if name not in plan.inputs and not input.config.meta.get('static') %}
            {% set kinds = column_kinds('select * from ' ~ input.relation_name) %}
            {% if 'known_on' in kinds %}
                {% do plan.inputs.update({name: {'node': input, 'kinds': kinds}}) %}
            {% else %}
                {% do refusals.append(['undated',
                    name ~ ' has no known_on column. '
                    ~ 'Add the date on which each row became known, or set static: true in its meta if it never changes.'
                ]) %}
            {% endif %}
        {% endfor %}
        {% for variant, reason in refusals %}
            {% set message = family.name ~ ' cannot be tested for leakage, because ' ~ reason %}
            {% do plan.refusals.append([text_literal(family.name), text_literal(variant), text_literal(message)]) %}
        {% endfor %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{# A family's cutoffs as date literals. Each costs a replay, so only one that can tell campaigns apart gets every action's. #}
{% macro family_cutoffs(family, cutoffs) %}
    {% set reads_campaigns = modules.re.search('(?i)action_id|staged_assignments|staged_conversions', replay(family, {})) %}
    {% set dates = [] %}
    {% for row in cutoffs if row.is_for_every_family or reads_campaigns %}
        {% do dates.append("cast('" ~ row.cutoff ~ "' as date)") %}
    {% endfor %}
    {{ return(dates) }}
{% endmacro %}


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
