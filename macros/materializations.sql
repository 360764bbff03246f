{#
    dbt's own table and view build aside, rename twice and drop, which costs more than most of these models do. DuckDB
    replaces a relation atomically in one statement. Python models, and every other engine, use dbt's own.
#}

{% materialization replaced_table, adapter='duckdb' %}
    {{ return(nextbest.replace_relation('table', compiled_code, pre_hooks, post_hooks)) }}
{% endmaterialization %}

{% materialization replaced_view, adapter='duckdb' %}
    {{ return(nextbest.replace_relation('view', compiled_code, pre_hooks, post_hooks)) }}
{% endmaterialization %}

{% materialization replaced_table, default %}
    {{ return(context['materialization_table_' ~ target.type]()) }}
{% endmaterialization %}

{% materialization replaced_view, default %}
    {{ return(materialization_view_spark()) }}
{% endmaterialization %}


{% macro replace_relation(type, sql, pre_hooks, post_hooks) %}
    {% set relation, old = this.incorporate(type=type), load_cached_relation(this) %}
    {% do adapter.drop_relation(old) if old and old.type != type %}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main', auto_begin=pre_hooks or post_hooks) %}
        create or replace {{ type }} {{ relation }} as (
            {{ sql }}
        )
    {% endcall %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() if pre_hooks or post_hooks %}
    {% do apply_grants(relation, config.get('grants'), should_revoke=false) if config.get('grants') %}
    {% do persist_docs(relation, model) if config.get('persist_docs') %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}
