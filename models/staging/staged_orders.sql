{{ config(materialized='replaced_table') }}

with lines as (

    select
        customer_id,
        order_id,
        line_id,
        ordered_at,
        category,
        sales_channel,
        site_id,
        cast(ordered_at as date) as ordered_on,
        {{ known_on('ordered_at') }} as known_on,
        -- Sums of decimals are the same in any order; sums of doubles are not.
        cast(amount as decimal(18, 4)) as amount,
        amount < 0 as is_refund
    from {{ kept_rows('orders') }} as kept

)

select
    * except (order_id, line_id),
    {% if 'line_id' in input_table('orders').supplied %}
        not is_refund and (order_id is null or row_number() over (
            partition by customer_id, order_id order by is_refund, known_on, ordered_at, line_id
        ) = 1) as is_visit
    {% else %}
        not is_refund as is_visit
    {% endif %}
from lines
