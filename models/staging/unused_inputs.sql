{{ config(materialized='replaced_table') }}
{% set unread = [] %}
{% for input in rows_of(ref('input_manifest')) %}
    {% for item in fromjson(input.unused) %}
        {% set texts = [] %}
        {% for text in [item.origin, item.kind, item.name, item.could_be, item.way_out] %}
            {% do texts.append('null' if text is none else text_literal(text)) %}
        {% endfor %}
        {% do unread.append(texts) %}
    {% endfor %}
{% endfor %}

-- One row per file, column or word of the input that nextbest does not use. `could_be` stops the list.
with words as (

    select 'events' as table_name, 'event' as column_name, word from {{ ref('event_words') }}
    where meaning is null
    union distinct
    select 'workshop_jobs', 'job', job from {{ ref('staged_workshop_jobs') }}
    where job not in ('service', 'part_fitted', 'bike_service', 'mot_fail')
    union distinct
    select 'consent', 'purpose', purpose from {{ ref('staged_consent') }}
    where purpose not in (select purpose from {{ ref('purposes') }} where is_channel or purpose = 'vehicle_data')
    {% for table_name in ['suppressions', 'contacts'] %}
        union distinct
        select '{{ table_name }}', 'channel', channel from {{ ref('staged_' ~ table_name) }}
        where channel not in (select purpose from {{ ref('purposes') }} where is_channel)
    {% endfor %}

),

-- A withdrawal of email_marketing may well be meant for email.
near_channels as (

    select distinct consent.purpose
    from {{ ref('staged_consent') }} as consent
    inner join {{ ref('purposes') }} as purposes on consent.purpose = purposes.purpose and not purposes.is_channel
    inner join {{ ref('purposes') }} as channels
        on channels.is_channel and contains(concat('_', translate(purposes.purpose, ' -.', '___'), '_'), concat('_', channels.purpose, '_'))
    where not consent.granted

),

judged as (

    select
        words.*,
        (
            words.table_name in ('events', 'consent')
            and regexp_extract(translate(words.word, ' -./:', '_____'), settings.opt_out_pattern, 0) <> ''
        )
        or (words.table_name = 'consent' and words.word in (select purpose from near_channels)) as is_suspect
    from words
    cross join {{ ref('run_settings') }} as settings

)

select
    concat(table_name, '.', column_name) as origin,
    'word' as kind,
    word as name,
    case when is_suspect then 'an opt-out' end as could_be,
    case
        when is_suspect
            then concat(
                case
                    when table_name = 'events' then 'Map it to unsubscribe or complaint'
                    else 'Map it to a channel, or move its rows to suppressions'
                end,
                '; or dismiss it with values: {', table_name, ': {', column_name, ': {"', word, '": ignore}}}.'
            )
    end as way_out
from judged

union all

{{ literal_rows({'origin': 'string', 'kind': 'string', 'name': 'string', 'could_be': 'string', 'way_out': 'string'}, unread) }}
