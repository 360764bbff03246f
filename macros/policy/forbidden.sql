{#
    The messages on a list that a suppression or consent forbids. It starts from the inputs as they were read, and from
    the log, so that a fault in the models that filter the list cannot hide itself.
#}
{% macro forbidden_contacts(list) %}
    with messages as (

        select distinct customer_id, channel, {{ loose_id('customer_id') }} as loose_id from {{ list }} as list

    ),

    refusals as (

        select customer_id, 'suppression' as kind, channel, starts_at, {{ last_day_of_suppression('ends_at') }} as ends_on
        from ({{ input_table('suppressions').sql }}) as typed
        where rejected_because is null
        union all
        select customer_id, 'withdrawal', purpose, effective_at, null from ({{ input_table('consent').sql }}) as typed
        where not granted and rejected_because is null
        union all
        select customer_id, 'event', channel, occurred_at, null from ({{ input_table('events').sql }}) as typed
        where {{ in_our_words('event') }} in ('unsubscribe', 'complaint') and rejected_because is null
        union all
        select customer_id, kind, written_channel, starts_at, ends_on from {{ source('nextbest_state', 'bar_log') }} as logged
        anti join (
            select bar_id from {{ source('nextbest_state', 'bar_end_log') }}
            union all
            select bar_id from {{ ref('bars') }} where ended_because is not null
        ) as ended on logged.bar_id = ended.bar_id

    ),

    scoped as (

        select refusals.* except (channel), {{ loose_id('refusals.customer_id') }} as loose_id, purposes.purpose as channel
        from refusals
        left join {{ ref('purposes') }} as purposes
            on refusals.channel = purposes.purpose and (purposes.is_channel or refusals.kind = 'withdrawal')

    ),

    homes as (

        select customer_id, {{ loose_id('customer_id') }} as loose_id, {{ loose_id('household_id') }} as home
        from {{ ref('known_households') }}

    ),

    suppressed as (

        select homes.home, scoped.channel, scoped.ends_on
        from scoped
        inner join homes on scoped.loose_id = homes.loose_id
        where scoped.kind = 'suppression'
        union all
        select {{ loose_id('household_id') }}, channel, ends_on from {{ ref('erased_suppressions') }}

    ),

    last_grants as (

        select messages.customer_id, messages.channel, messages.loose_id, max(grants.effective_at) as granted_at
        from messages
        cross join {{ ref('run_settings') }} as settings
        left join (select * from ({{ input_table('consent').sql }}) as typed where granted and rejected_because is null) as grants
            on messages.customer_id = grants.customer_id and messages.channel = grants.purpose and grants.effective_at < settings.as_of + 1
        group by all

    )

    select distinct 'suppression' as check_name, messages.customer_id, messages.channel
    from messages
    inner join homes on messages.customer_id = homes.customer_id
    inner join suppressed on homes.home = suppressed.home and messages.channel = coalesce(suppressed.channel, messages.channel)
    cross join {{ ref('run_settings') }} as settings
    where suppressed.ends_on is null or suppressed.ends_on >= settings.as_of

    union all

    select distinct 'consent', last_grants.customer_id, last_grants.channel
    from last_grants
    cross join {{ ref('run_settings') }} as settings
    left join scoped
        on
            last_grants.loose_id = scoped.loose_id
            and scoped.kind <> 'suppression'
            and last_grants.channel = coalesce(scoped.channel, last_grants.channel)
    where
        case
            when last_grants.granted_at is null then settings.has_consent or scoped.kind is not null
            when scoped.starts_at = date_trunc('day', scoped.starts_at) then last_grants.granted_at < scoped.starts_at + interval 86399 second
            else last_grants.granted_at <= scoped.starts_at
        end
{% endmacro %}


{#
    The body of a test of one of those rules. A build has just worked the answer out. `dbt test` alone works it out
    again, for the list that is published too.
#}
{% macro rule_is_kept(check_name) %}
    {% set audit = ref('publish_audit') %}
    {% if execute and not is_selected('list_violations') and load_relation(audit) %}
        {% do use_any_model() %}
        {% set lists = ['select customer_id, channel from ' ~ replay_ref('proposed_list')] %}
        {% if load_relation(replay_ref('contact_list')) and rows_of(replay_ref('run_settings'), 'publish') %}
            {% do lists.append('select customer_id, channel from ' ~ replay_ref('contact_list')) %}
        {% endif %}
        select * from ({{ forbidden_contacts('(' ~ lists | join(' union all ') ~ ')') }}) as violations
        where check_name = '{{ check_name }}'
    {% else %}
        {{ explained_failures(audit, "check_name = '" ~ check_name ~ "'") }}
    {% endif %}
{% endmacro %}
