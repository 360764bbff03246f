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
