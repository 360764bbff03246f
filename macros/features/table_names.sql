{# The tables and files that a family reads without ref() or source(). A replay cannot put a censored copy in their place. #}
{% macro undeclared_tables(family) %}
    {% set stand_ins = dict.fromkeys(family_inputs(family) | list + ['feature_spine'], '(select 1)') %}
    {{ return(tables_read_by(replay(family, stand_ins))) }}
{% endmacro %}


{# SQL as a list of strings, names and single characters, without its comments. A name with dots is one token. #}
{% macro sql_tokens(sql) %}
    {% set comment = '--[^\\n]*|/\\*.*?\\*/' %}
    {% set plain_string, escaped_string = "'(?:[^']|'')*'", "'(?:[^'\\\\]|\\\\.|'')*'" %}
    {% set string = escaped_string if '\\' in text_literal("'") else plain_string %}
    {% set name = '(?:\\w+|"(?:[^"]|"")*"|`[^`]*`)' %}
    {% set token = [string, 'e' ~ escaped_string, '\\$\\$.*?\\$\\$', name ~ '(?:\\s*\\.\\s*' ~ name ~ ')*', '\\S'] | join('|') %}
    {{ return(modules.re.findall('(?is)' ~ comment ~ '|(' ~ token ~ ')', sql) | select | list) }}
{% endmacro %}


{#
    Whatever stands where a query expects a table, apart from its own CTEs and the functions that make rows from their
    arguments. Each open bracket has a scope: the token before it, the clause that it has reached and the CTEs it can see.
#}
{% macro tables_read_by(sql) %}
    {% set row_makers = [
        'range', 'generate_series', 'unnest', 'repeat', 'json_each', 'json_tree', 'stack',
        'explode', 'explode_outer', 'posexplode', 'posexplode_outer', 'inline', 'inline_outer',
    ] %}
    {% set other_clauses = ['select', 'values', 'where', 'group', 'having', 'qualify', 'window', 'order', 'limit'] %}
    {% set functions_with_from = ['extract', 'substring', 'substr', 'trim', 'overlay'] %}
    {% set statements_on_a_table = ['table', 'pivot', 'unpivot', 'summarize'] %}

    {% set tokens = ['', '('] + sql_tokens(sql) + ['', ''] %}
    {% set words = tokens | map('lower') | list %}
    {% set scopes, found = [namespace(ctes=[])], [] %}
    {% for i in range(2, tokens | length - 2) %}
        {% set scope, before, word = scopes[-1], words[i - 1], words[i] %}
        {% set name = word | replace('"', '') | replace('`', '') %}
        {% set is_table = scope.expects_table %}
        {% set scope.expects_table = false %}

        {% if word in ['(', '[', '{'] %}
            {% do scopes.append(namespace(opened_by=before, ctes=scope.ctes, expects_table=is_table, clause='from' if is_table)) %}
        {% elif word in [')', ']', '}'] and scopes | length > 1 %}
            {# A CTE's name hides a table only after its body, unless it is recursive. #}
            {% if scopes.pop().opened_by in ['as', 'materialized'] and scopes[-1].clause == 'with' %}
                {% set outer = scopes[-1] %}
                {% set outer.ctes = outer.ctes + [outer.cte] %}
            {% endif %}
        {% elif before == 'as' %}
            {# An alias, even if it is spelt like a keyword. #}
        {% elif word == 'with' and before == '(' %}
            {% set scope.clause, scope.is_recursive = 'with', words[i + 1] == 'recursive' %}
        {% elif scope.clause == 'with' and before in ['with', 'recursive', ','] %}
            {% set scope.cte = name %}
            {% set scope.ctes = scope.ctes + ([name] if scope.is_recursive else []) %}
        {% elif word in other_clauses or (before, word) == ('lateral', 'view') %}
            {% set scope.clause = word %}
        {% elif word == 'from' %}
            {% if scope.opened_by not in functions_with_from and words[i - 2:i] not in [['is', 'distinct'], ['not', 'distinct']] %}
                {% set scope.clause, scope.expects_table = 'from', true %}
            {% endif %}
        {% elif word in statements_on_a_table and before == '(' %}
            {% set scope.clause, scope.expects_table = word, true %}
        {% elif word == 'join' or scope.clause == 'from' and word in [',', 'lateral'] %}
            {% set scope.clause, scope.expects_table = 'from', true %}
        {% elif is_table and words[i + 1] == '(' %}
            {% do found.append(tokens[i] ~ '(' ~ file_name(tokens[i + 2]) ~ ')') if name not in row_makers %}
        {% elif is_table and name not in scope.ctes %}
            {% do found.append(file_name(tokens[i]) or tokens[i]) %}
        {% endif %}
    {% endfor %}
    {{ return(found | unique | list) }}
{% endmacro %}


{# The file name at the end of a string token, if there is one. Its folders stay out of messages, which get e-mailed. #}
{% macro file_name(token) %}
    {{ return(modules.re.findall("[\\w.*-]+\\.\\w+(?='$)", token) | join) }}
{% endmacro %}
