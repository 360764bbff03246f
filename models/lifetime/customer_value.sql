{{ config(materialized='replaced_view') }}

-- This comes last, so that `dbt build -s +customer_value` builds and publishes every table of this folder.
-- depends_on: {{ ref('published_customer_value') }}
select * from {{ ref('customer_forecasts') }}
