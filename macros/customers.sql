{# A customer's place in a fixed random order, from which every sample of customers is taken. #}
{% macro sample_order(customer_id) -%}
    {{ hex_number("md5(concat('sample', " ~ customer_id ~ '))') }}
{%- endmacro %}


{# The site of each customer's last visit, for a spine of (customer_id, as_of). #}
{% macro last_sites(spine, orders) %}
    select
        spine.customer_id,
        spine.as_of,
        max_by(orders.site_id, concat(orders.ordered_on, orders.site_id)) as site_id
    from {{ spine }} as spine
    inner join {{ orders }} as orders on spine.customer_id = orders.customer_id and spine.as_of > orders.known_on
    where orders.site_id is not null and orders.is_visit
    group by all
{% endmacro %}
