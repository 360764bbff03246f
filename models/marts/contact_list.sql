-- depends_on: {{ ref('list_files') }}, {{ ref('checked_list') }}

-- The list that is in contact_list.csv. A draft leaves it as it was.
{% if is_publishing() %}
    select * from {{ ref('checked_list') }}
{% elif execute and load_relation(this) is not none %}
    select * from {{ this }}
{% else %}
    select * from {{ ref('checked_list') }}
    where false
{% endif %}
