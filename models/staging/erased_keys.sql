{{ config(materialized='replaced_table') }}
-- depends_on: {{ ref('input_manifest') }}
{% set erasures = source('nextbest_state', 'erasure_log') %}

-- The slow digest is taken here, once for each customer, so that every row of every input needs only a fast hash.
with ids as (

    select cast(null as string) as customer_id
    {% for input in (rows_of(ref('input_manifest'), 'provided') if rows_of(erasures, 'true limit 1') else []) %}
        {% if names_customers(input.table_name) %}
            union all
            select customer_id from ({{ input.select_sql }}) as typed
        {% endif %}
    {% endfor %}

)

select {{ transient_hash(['customers.customer_id']) }} as key_hash
from (select distinct customer_id from ids) as customers
where {{ one_way_digest('customers.customer_id') }} in (select erasures.customer_digest from {{ erasures }} as erasures)
