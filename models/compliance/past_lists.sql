{{ config(materialized='replaced_view') }}

select * except (revision, is_latest) from {{ ref('list_revisions') }}
where is_latest
