-- depends_on: {{ ref('contact_list') }}, {{ ref('decisions') }}

select path, messages from {{ ref('list_files') }}
where path is not null
