{{ config(materialized='replaced_view') }}

-- dbt's tests sit here, and whatever publishes a list lies downstream. The report reads publish_checks instead, so
-- that it can still say why a run was blocked.
select * from {{ ref('publish_checks') }}
