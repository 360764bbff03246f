{{ config(materialized='replaced_view') }}
{% set promised = "'days_since_last_order', 'order_count', 'total_spend', 'average_order_value'" %}

select
    customer_id,
    as_of
{% for feature in rows_of(ref('feature_catalog'), 'has_values or feature in (' ~ promised ~ ')', 'family, feature') %}
        , {{ adapter.quote(feature.feature) }}
    {% endfor %}
from {{ ref('feature_values') }}
