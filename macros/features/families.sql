{#
    A feature family is any model that selects from feature_spine. Its SQL is replayed on other spines and inputs, so one
    definition serves scoring, training and the leakage test, and a new family is covered as soon as its file exists.
#}
{% macro feature_families() %}
    {# The graph is unknown while dbt parses, so everything that a family may read is declared here. #}
    {% for name in [
        'feature_spine', 'features_attributes', 'features_basket', 'features_cycling', 'features_engagement',
        'features_exogenous', 'features_membership', 'features_rfm', 'features_vehicle', 'staged_assignments',
        'staged_channels', 'staged_conversions', 'staged_suppressions',
    ] + ['features_lifetime'] * (var('customer_value', none).as_features is true) + feature_inputs() %}
        {% do ref(name) %}
    {% endfor %}
    {% set families, experiment = [], settings().experiment %}
    {% for node in (graph.nodes.values() if execute else []) | sort(attribute='name') if is_family(node) %}
        {% if node.name == 'features_attributes' or not experiment %}
            {% do families.append(node) %}
        {% endif %}
    {% endfor %}
    {{ return(families) }}
{% endmacro %}


{# dbt needs these while it parses, before the settings are validated. #}
{% macro feature_inputs() %}
    {% set names = var('feature_inputs', none) %}
    {{ return((names if names is sequence and names is not string else [names]) | select('string') | select | list) }}
{% endmacro %}


{% macro is_family(node) %}
    {{ return(
        node.resource_type == 'model'
        and 'model.nextbest.feature_spine' in node.depends_on.nodes
        and not node.config.meta.get('replays_families')
    ) }}
{% endmacro %}


{% macro graph_node(unique_id) %}
    {{ return(graph.nodes.get(unique_id) or graph.sources[unique_id]) }}
{% endmacro %}


{# Stands in for ref() in a replay, which would refuse models that the caller did not declare. #}
{% macro replay_ref(first, second=none) %}
    {% set node = graph.nodes.values() | selectattr('name', 'eq', second or first)
        | selectattr('resource_type', 'in', ['model', 'seed', 'snapshot']) | first %}
    {{ return(relation_of(node)) }}
{% endmacro %}


{# Lets the macros that a test calls next read models that it has not declared, which would make any partial build select it. #}
{% macro use_any_model() %}
    {% do context.update({'ref': replay_ref}) %}
{% endmacro %}


{% macro relation_of(node) %}
    {{ return(api.Relation.create(node.database, node.schema, node.get('alias') or node.identifier)) }}
{% endmacro %}


{# A family's own SQL, reading `stand_ins[name]` in place of each model named there. #}
{% macro replay(family, stand_ins) %}
    {% set ns = namespace(sql=render('{% set ref = replay_ref %}' ~ family.raw_code)) %}
    {% for parent_id in family.depends_on.nodes %}
        {% set parent = graph_node(parent_id) %}
        {% set stand_in = '(' ~ replay(parent, stand_ins) ~ ')' if is_inlined(parent) else stand_ins.get(parent.name) %}
        {% if stand_in %}
            {% set name = modules.re.escape(parent.relation_name or relation_of(parent) | string) %}
            {% set ns.sql = stand_in.join(modules.re.split(name ~ '(?!\\w)', ns.sql)) %}
        {% endif %}
    {% endfor %}
    {{ return('\n' ~ ns.sql ~ '\n') }}
{% endmacro %}


{% macro is_inlined(node) %}
    {{ return(is_family(node) or node.config.get('materialized') == 'ephemeral') }}
{% endmacro %}


{# The tables that a family reads, apart from the spine, as {name: node}. #}
{% macro family_inputs(family) %}
    {% set inputs = {} %}
    {% for parent_id in family.depends_on.nodes if parent_id != 'model.nextbest.feature_spine' %}
        {% set parent = graph_node(parent_id) %}
        {% do inputs.update(family_inputs(parent) if is_inlined(parent) else {parent.name: parent}) %}
    {% endfor %}
    {{ return(inputs) }}
{% endmacro %}


{# A family's features as {name: kind}. #}
{% macro family_features(family) %}
    {% if load_relation(ref('feature_spine')) is none %}
        {{ return({}) }}
    {% endif %}
    {% for name, input in family_inputs(family).items() %}
        {% if input.package_name != 'nextbest' and input.resource_type != 'source' and name not in feature_inputs() %}
            {{ exceptions.raise_compiler_error(
                family.name ~ ' reads ' ~ name ~ '. Add ' ~ name ~ ' to the feature_inputs setting, so that dbt builds it first.'
            ) }}
        {% endif %}
    {% endfor %}
    {% set kinds = column_kinds(replay(family, {})) %}
    {% if not (kinds.pop('customer_id', none) and kinds.pop('as_of', none)) %}
        {{ exceptions.raise_compiler_error(family.name ~ ' must return customer_id and as_of from feature_spine.') }}
    {% endif %}
    {{ return(kinds) }}
{% endmacro %}


{# A pre-hook for all_features. One query for all families would hold all their hash tables at once, and run out of memory. #}
{% macro build_families(spine) %}
    {% for family in feature_families() %}
        {% call statement('family') %}
            create or replace {{ scratch_kind() }} {{ this.name }}__{{ family.name }} as
            {{ replay(family, {'feature_spine': spine | string}) }}
        {% endcall %}
    {% endfor %}
{% endmacro %}


{# Every family's features for a spine of (customer_id, as_of). #}
{% macro all_features(spine) %}
    {% set families = feature_families() %}
    {% set owners = {} %}
    select
        spine.customer_id,
        spine.as_of
        {% for family in families %}
            {% for name, kind in family_features(family).items() %}
                {% if name | lower in owners %}
                    {{ exceptions.raise_compiler_error(
                        'The feature ' ~ name ~ ' is in both ' ~ owners[name | lower] ~ ' and ' ~ family.name ~ '. Rename one.'
                    ) }}
                {% endif %}
                {% do owners.update({name | lower: family.name}) %}
                {% set column = family.name ~ '.' ~ adapter.quote(name) %}
                {# A model cannot carry a date forward in time, but it can carry an age. #}
                , {{ days_between('cast(' ~ column ~ ' as date)', 'spine.as_of') if kind == 'time' else column }}
                    as {{ adapter.quote(name) }}
            {% endfor %}
        {% endfor %}
    from {{ spine }} as spine
    {% for family in families %}
        left join {{ this.name }}__{{ family.name }} as {{ family.name }}
            on spine.customer_id = {{ family.name }}.customer_id and spine.as_of = {{ family.name }}.as_of
    {% endfor %}
{% endmacro %}


{# Features as the Python models take them: doubles and text, under a prefix that no key column shares. #}
{% macro model_inputs(alias) %}
    {% for feature in rows_of(ref('feature_catalog'), order_by='feature') %}
        , cast({{ alias }}.{{ adapter.quote(feature.feature) }} as {{ 'string' if feature.kind == 'text' else 'double' }})
            as {{ adapter.quote('feature__' ~ feature.feature) }}
    {% endfor %}
{% endmacro %}
