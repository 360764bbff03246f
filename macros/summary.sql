{#
    The last lines of a build. Tables outlive the run that made them, so what was published is taken from this run's
    results, and a table is read only if a model that needs it has just succeeded.
#}
{% macro print_summary(results) %}
    {% set ours = results | selectattr('node.package_name', 'eq', 'nextbest') | selectattr('node.resource_type', 'eq', 'model') | list
        if execute and flags.WHICH in ['build', 'run', 'retry'] else [] %}
    {% if not ours %}
        {{ return('') }}
    {% endif %}
    {% set statuses = {} %}
    {% for result in ours %}
        {% do statuses.update({result.node.name: result.status | string}) %}
    {% endfor %}
    {% for notice in (nextbest.built_rows('input_notices', 'true order by message') if statuses.get('input_notices') == 'success' else []) %}
        {% do log('nextbest: ' ~ notice.message, info=true) %}
    {% endfor %}
    {% set has_report = statuses.get('published_report') == 'success' %}
    {% set lines = nextbest.findings() if has_report else [] %}
    {% do lines.append('List: ' ~ nextbest.list_outcome(statuses, has_report)) %}
    {% do lines.append('Report: ' ~ (
        nextbest.built_rows('published_report')[0].path if has_report else 'not written by this run. Any report.html is from an earlier one.'
    )) %}
    {% for line in lines %}
        {% do log('nextbest | ' ~ line, info=true) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}


{% macro findings() %}
    {% set run, actions = nextbest.built_rows('run_settings')[0], nextbest.built_rows('action_evidence') %}
    {% set verdicts = [] %}
    {% for verdict, words in {
        'ranks': 'ranked', 'average_only': 'effective on average', 'no_effect_shown': 'with no effect shown', 'untested': 'untested',
    }.items() %}
        {% set n = actions | selectattr('verdict', 'eq', verdict) | list | length %}
        {% do verdicts.append(n ~ ' ' ~ words) if n %}
    {% endfor %}
    {% set checks = [] %}
    {% for status, rows in nextbest.built_rows('check_results') | rejectattr('status', 'eq', 'not_needed') | groupby('status') %}
        {% do checks.append(
            rows | length ~ ' passed' if status == 'passed' else rows | map(attribute='check_name') | sort | join(', ') ~ ' ' ~ status
        ) %}
    {% endfor %}
    {% set programme = nextbest.built_rows('programme_incrementality') | rejectattr('incremental_profit_low', 'none') | list %}
    {% set measured = nextbest.built_rows('incrementality_to_date') %}
    {{ return([
        'Checks for ' ~ run.as_of ~ (' (simulated retailer)' if run.is_demo else '') ~ ': ' ~ checks | join('; ') ~ '.',
        'Actions: ' ~ (verdicts | join(', ') or 'none') ~ '.',
        'Measured: ' ~ (
            'extra profit of {0[incremental_profit]:,.0f} ({0[incremental_profit_low]:,.0f} to {0[incremental_profit_high]:,.0f})'
            .format(programme[0]) ~ ' against the holdout since ' ~ programme[0].started_on ~ '.' if programme
            else measured | selectattr('incremental_profit_low', 'gt', 0) | list | length ~ ' of ' ~ measured | length
            ~ ' actions with a randomised campaign made a clear profit.' if measured
            else 'no randomised campaign has closed yet.'
        ),
    ]) }}
{% endmacro %}


{% macro list_outcome(statuses, has_report) %}
    {% if not statuses.get('list_files') %}
        {{ return('not part of this run. Any contact_list.csv is from an earlier one.') }}
    {% elif statuses.list_files != 'success' %}
        {% set is_blocked = has_report and nextbest.built_rows('check_results') | selectattr('status', 'eq', 'failed') | list %}
        {% set claim = nextbest.built_rows('output_claim')[0] if statuses.get('output_claim') == 'success' else {} %}
        {{ return(('BLOCKED.' if is_blocked else 'NOT PUBLISHED.') ~ (
            ' This was a draft.' if nextbest.is_draft()
            else ' There is no contact_list.csv to send.' if claim.is_cleared
            else ' Any contact_list.csv is not from this run: do not send it.'
        )) }}
    {% endif %}
    {% set file = nextbest.built_rows('list_files')[0] %}
    {{ return(
        ('a DRAFT of ' if nextbest.is_draft() else '') ~ '{:,.0f} messages in '.format(file.messages) ~ file.path if file.path
        else 'none. A list needs actions, and consent and suppressions given or waived.'
    ) }}
{% endmacro %}


{# A hook cannot use ref() on a condition, so these look the model up in the graph. #}
{% macro built_relation(name) %}
    {{ return(graph.nodes['model.nextbest.' ~ name].relation_name) }}
{% endmacro %}


{% macro built_rows(name, where='true') %}
    {{ return(run_query('select * from ' ~ nextbest.built_relation(name) ~ ' where ' ~ where).rows | list) }}
{% endmacro %}
