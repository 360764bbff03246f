{{ config(materialized='replaced_table') }}
{% set vocabulary = [] %}
{% for meaning, spellings in event_vocabulary().items() %}
    {% for spelling in spellings %}{% do vocabulary.append([text_literal(spelling), text_literal(meaning)]) %}{% endfor %}
{% endfor %}

-- One row per word in the events table, with what it means to us, if anything.
with words as (

    select
        event as word,
        count(rejected_because) as faulty_rows
    from ({{ checked_rows('events') }}) as checked
    where event is not null and coalesce(rejected_because, '') not in ('erased', 'ignored')
    group by all

)

select
    words.word,
    vocabulary.meaning,
    words.faulty_rows
from words
left join ({{ literal_rows({'spelling': 'string', 'meaning': 'string'}, vocabulary) }}) as vocabulary
    on translate(words.word, '_ -./:', '') = vocabulary.spelling
