{# Which runs publish. Any other leaves the history and the list as they were. #}

{# dbt needs this before the settings are validated, so it takes the words for no that they do. #}
{% macro is_draft() %}
    {{ return(var('publish', true) | string | lower in ['false', 'f', 'no', 'n', 'off', '0']) }}
{% endmacro %}


{% macro is_selected(name) %}
    {{ return('model.nextbest.' ~ name in selected_resources) }}
{% endmacro %}


{% macro writes_list() %}
    {{ return(
        execute and flags.WHICH in ['build', 'run', 'retry']
        and (nextbest.is_selected('list_files') or nextbest.is_selected('published_list'))
    ) }}
{% endmacro %}


{% macro is_publishing() %}
    {{ return(nextbest.writes_list() and not nextbest.is_draft()) }}
{% endmacro %}


{# Tables outlive the run that made them, so a list made from some of them could be stale, empty or a draft's. #}
{% macro refuse_partial_runs() %}
    {% set ours = nextbest.own_models() if execute else [] %}
    {% if ours | select('in', selected_resources) | list and (flags.EMPTY or invocation_args_dict.get('sample')) %}
        {{ exceptions.raise_compiler_error('nextbest does not run with --empty or --sample, which would empty its tables.') }}
    {% endif %}
    {% if nextbest.writes_list() %}
        {% set needed = ['model.nextbest.list_files'] %}
        {% for unique_id in needed %}
            {% do needed.extend(graph.nodes[unique_id].depends_on.nodes | select('in', ours) | reject('in', needed) | list) %}
        {% endfor %}
        {% if needed | reject('in', selected_resources) | list %}
            {{ exceptions.raise_compiler_error(
                'A list is written only by a run that builds all that it depends on, so nothing was changed. '
                ~ 'Run dbt build, or add +published_list to --select; or leave the list out, with --exclude list_files+.'
            ) }}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro own_models() %}
    {{ return(
        graph.nodes.values() | selectattr('package_name', 'eq', 'nextbest') | selectattr('resource_type', 'eq', 'model')
        | map(attribute='unique_id') | list
    ) }}
{% endmacro %}


{# The table stays empty unless a run gets as far as filling it. #}
{% macro withdraw_list_table() %}
    {% set list = graph.nodes['model.nextbest.contact_list'] %}
    {% if nextbest.exists(list) %}
        {% do run_query('truncate table ' ~ list.relation_name) %}
    {% endif %}
{% endmacro %}


{# A post-hook of output_claim: the table goes when the files do. #}
{% macro follow_cleared_files() %}
    {% do withdraw_list_table() if execute and run_query('select 1 from ' ~ this ~ ' where is_cleared').rows %}
{% endmacro %}
