{# dbt run-operation pause --args '{action: mot_reminder, by: NAME, reason: WHY}', or with a channel. #}
{% macro pause(action=none, channel=none, by=none, reason=none) %}
    {% do nextbest.begin_command(by, reason) %}
    {% do nextbest.log_control([nextbest.controlled(action, channel)], 'pause', by, reason) %}
{% endmacro %}


{# Ends a pause or a stop, or with `policy: true` a revert. The monitors then start afresh. #}
{% macro resume(action=none, channel=none, policy=false, by=none, reason=none) %}
    {% do nextbest.begin_command(by, reason) %}
    {% set targets = [['policy', 'all'] if policy else nextbest.controlled(action, channel)] %}
    {% if action and nextbest.rows_of(ref('action_policies'), 'has_decayed and action_id = ' ~ nextbest.text_literal(action)) %}
        {% do targets.append(['decay', action]) %}
    {% endif %}
    {% do nextbest.log_control(targets, 'resume', by, reason) %}
{% endmacro %}


{# Serves one registered version of an action's model, whatever is promoted later, until `unpin`. #}
{% macro pin(version=none, by=none, reason=none) %}
    {% do nextbest.begin_command(by, reason) %}
    {% set models = run_query(
        'select action_id from (' ~ nextbest.usable_models(nextbest.history('model_registry')) ~ ') as usable where model_version = '
        ~ nextbest.text_literal(version)
    ).rows %}
    {% if not models %}
        {{ exceptions.raise_compiler_error(
            'No model with version ' ~ version ~ " fits today's input, actions and features. See the table model_registry."
        ) }}
    {% endif %}
    {% do nextbest.log_control([['pin', models[0].action_id]], 'pin', by, reason, version) %}
{% endmacro %}


{% macro unpin(action=none, by=none, reason=none) %}
    {% do nextbest.begin_command(by, reason) %}
    {% do nextbest.log_control([['pin', nextbest.controlled(action, none)[1]]], 'resume', by, reason) %}
{% endmacro %}


{# States that a day's list was never sent, so that it is neither learnt from, nor costed, nor counted as contact. #}
{% macro void(day=none, by=none, reason=none) %}
    {% do nextbest.begin_command(by, reason) %}
    {% set on_the_day = 'cast(as_of as string) = ' ~ nextbest.text_literal(day) %}
    {% if not run_query('select 1 from ' ~ nextbest.history('decision_log') ~ ' as logged where ' ~ on_the_day ~ ' limit 1').rows %}
        {{ exceptions.raise_compiler_error('No decisions stand for ' ~ day ~ '. Give `day` as YYYY-MM-DD.') }}
    {% endif %}
    {% set runs = run_query('select * from ' ~ nextbest.history('run_log') ~ ' as runs order by run_number desc limit 1').rows %}
    {% if runs and runs[0].as_of | string == day | string %}
        {% do nextbest.withdraw_list_table() %}
        {% set is_emptied = nextbest.empty_list_files(runs[0], ref('contact_list')) %}
        {% do log('nextbest: ' ~ (
            'contact_list.csv has been emptied.' if is_emptied else 'If contact_list.csv still holds that list, remove it.'
        ), info=true) %}
    {% endif %}
    {% do nextbest.log_control([['day', day]], 'void', by, reason) %}
{% endmacro %}


{#
    Forgets the suppressions of a customer, or of a list of them; or, with `opt_outs: true`, their opt-outs. One that the
    next export still has is remembered afresh.
#}
{% macro unsuppress(customer=none, by=none, reason=none, opt_outs=false) %}
    {% do nextbest.begin_command(by, reason) %}
    {% set ends, what = source('nextbest_state', 'bar_end_log'), 'opt-out' if opt_outs is true else 'suppression' %}
    {% set endings = [] %}
    {% for id in (customer if customer is sequence and customer is not string else [customer]) %}
        {% set query %}
            select distinct bars.bar_id, bars.customer_id
            from (
                select * from {{ source('nextbest_state', 'bar_log') }}
                union all
                {{ nextbest.still_waiting('bar_log', 'waiting_bars') }}
            ) as bars
            anti join {{ ends }} as ends on bars.bar_id = ends.bar_id
            where
                {{ nextbest.loose_id('bars.customer_id') }} = {{ nextbest.loose_id(nextbest.text_literal(id)) }}
                and bars.kind {{ '<>' if opt_outs is true else '=' }} 'suppression'
        {% endset %}
        {% for bar in run_query(query) %}
            {% set texts = [] %}
            {% for text in [bar.bar_id, bar.customer_id, 'lifted', by, reason] %}{% do texts.append(nextbest.text_literal(text)) %}{% endfor %}
            {% do endings.append('(' ~ texts | join(', ') ~ ', current_date)') %}
        {% else %}
            {{ exceptions.raise_compiler_error(
                'Customer ' ~ id ~ ' has no remembered ' ~ what ~ ', so nothing was changed. The table missing_bars lists those who have. '
                ~ 'Put an id with leading zeros in quotes. For an opt-out, add opt_outs: true.'
            ) }}
        {% endfor %}
    {% endfor %}
    {% do nextbest.run_together([
        'insert into ' ~ ends ~ ' (bar_id, customer_id, ended_because, decided_by, reason, as_of) values ' ~ endings | unique | join(', ')
    ]) %}
    {% do log('nextbest: logged. It takes effect at the next dbt build, unless the export still has the ' ~ what ~ '.', info=true) %}
{% endmacro %}


{% macro controlled(action, channel) %}
    {% set scope, column, subject = ('action', 'action_id', action) if action else ('channel', 'channel', channel) %}
    {% set known = nextbest.rows_of(ref('staged_actions'), order_by=column) | map(attribute=column) | unique | list %}
    {% if subject | string not in known or (action and channel) %}
        {{ exceptions.raise_compiler_error('Name one action or one channel. The ' ~ scope ~ 's are: ' ~ known | join(', ') ~ '.') }}
    {% endif %}
    {{ return([scope, subject]) }}
{% endmacro %}


{% macro begin_command(by, reason) %}
    {% if not (by and reason) %}
        {{ exceptions.raise_compiler_error('Say who you are and why, with `by` and `reason`.') }}
    {% endif %}
    {# Without the build's own input settings, this would go to another input's history and stop nothing. #}
    {% set built = nextbest.rows_of(ref('run_settings')) %}
    {% if not built or built[0].state_schema != source('nextbest_state', 'control_log').schema %}
        {{ exceptions.raise_compiler_error('Give this command the same --vars as the last dbt build.') }}
    {% endif %}
    {% do nextbest.open_state() %}
{% endmacro %}


{% macro log_control(targets, event, by, reason, version=none) %}
    {% set controls = source('nextbest_state', 'control_log') %}
    {% for scope, subject in targets %}
        {% call statement('log_control') %}
            insert into {{ controls }} (event_number, as_of, scope, subject, event, version, decided_by, reason, run_number)
            select
                (select coalesce(max(event_number), 0) + 1 from {{ controls }}),
                coalesce((select max(as_of) + 1 from {{ nextbest.history('decision_log') }} as logged), current_date),
                {% for text in [scope, subject, event, version, by, reason] %}
                    {{ 'null' if text is none else nextbest.text_literal(text) }},
                {% endfor %}
                (select max(run_number) from {{ source('nextbest_state', 'run_log') }} where is_published)
        {% endcall %}
    {% endfor %}
    {% do adapter.commit() %}
    {% do log('nextbest: logged. It takes effect at the next dbt build.', info=true) %}
{% endmacro %}
