{# The vars that are set, even to nothing, as plain data. src/nextbest/settings.py has their types and defaults. #}
{% macro given_settings() %}
    {% set given = {} %}
    {% for name in [
        'input_dir', 'inputs', 'columns', 'formats', 'experiment', 'as_of', 'timezone', 'output_dir', 'waive',
        'max_rejected_share', 'max_feed_age_days', 'static_features', 'feature_inputs', 'demo_customers',
        'learner', 'retrain', 'max_training_rows', 'lift_by', 'eligibility', 'budget', 'holdout_share',
        'control_share', 'explore_share', 'learning_share', 'test_size', 'assumed_response_rate', 'rotation', 'salt',
        'max_unsubscribe_rate', 'max_complaint_rate', 'max_contacts_per_week', 'max_allocation_options',
        'probability_models', 'customer_value', 'psi_warn', 'psi_fail', 'values', 'ignore', 'publish',
        'current_suppressions_only', 'max_lifted_share',
    ] if var(name, given) is not sameas given %}
        {% set value = var(name) %}
        {% do given.update({name: value if value is string else plain_value(value)}) %}
    {% endfor %}
    {{ return(given) }}
{% endmacro %}


{# dbt renders only top-level strings in vars, and YAML dates are not JSON. #}
{% macro plain_value(value) %}
    {% if value is mapping %}
        {% set plain = {} %}
        {% for key, item in value.items() %}
            {% do plain.update({key | string: plain_value(item)}) %}
        {% endfor %}
        {{ return(plain) }}
    {% elif value is string %}
        {{ return(render('{{ ' ~ value ~ ' }}' if names_relation(value) and '{{' not in value else value)) }}
    {% elif value is iterable %}
        {% set plain = [] %}
        {% for item in value %}
            {% do plain.append(plain_value(item)) %}
        {% endfor %}
        {{ return(plain) }}
    {% endif %}
    {{ return(value if value is number or value is none else value | string) }}
{% endmacro %}


{% macro names_relation(value) %}
    {{ return(value is string and modules.re.match('[{\\s-]*(ref|source)\\(\\s*[\'"]', value)) }}
{% endmacro %}


{# Inputs given as ref() or source(), and a parent project's own seeds of actions and channels. #}
{% macro given_relations() %}
    {% set relations = {} %}
    {% for name in ['actions', 'channels'] %}
        {% do ref(name) %}
        {% set seed = execute and project_name != 'nextbest' and graph.nodes.get('seed.' ~ project_name ~ '.' ~ name) %}
        {% if seed %}
            {% do relations.update({name: seed.relation_name}) %}
        {% endif %}
    {% endfor %}
    {% set inputs, experiment = var('inputs', none), var('experiment', none) %}
    {% set places = dict(inputs if inputs is mapping else {}) %}
    {% if experiment is mapping %}
        {% do places.update({'experiment': experiment.get('path'), 'experiment_score': experiment.get('score')}) %}
    {% endif %}
    {% for name, value in places.items() %}
        {% if names_relation(value) %}
            {% do relations.update({name: plain_value(value)}) %}
        {% else %}
            {% do relations.pop(name, none) %}
        {% endif %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{# dbt gives a package's ref() the parent's model of that name, so a parent's `campaigns` would stand in for ours. #}
{% macro refuse_shadowed_models() %}
    {% for node in (graph.nodes.values() if execute else []) if node.package_name == 'nextbest' and node.name != 'given_vars' %}
        {% for parent in node.depends_on.get('nodes', []) %}
            {% set kind, package, name = parent.split('.')[:3] %}
            {% if package != 'nextbest' and kind != 'source' and 'model.nextbest.' ~ name in graph.nodes %}
                {{ exceptions.raise_compiler_error(
                    'nextbest and ' ~ package ~ ' both have a model called ' ~ name ~ ', and dbt would use yours for ours. '
                    ~ 'Rename it, or set require_ref_searches_node_package_before_root: true under flags in dbt_project.yml.'
                ) }}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# The validated settings, for macros. SQL joins run_settings instead. #}
{% macro settings() %}
    {% set rows = rows_of(ref('run_settings')) %}
    {{ return(fromjson(rows[0].as_json) if rows else {'lift_by': [], 'experiment': none}) }}
{% endmacro %}
