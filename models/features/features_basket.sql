{{ config(materialized='view') }}
{% set categories = rows_of(ref('staged_actions'), 'outcome_category is not null', 'outcome_category')
    | map(attribute='outcome_category') | unique %}

with by_category as (

    select
        spine.customer_id,
        spine.as_of,
        orders.category,
        sum(orders.amount) as spend,
        min({{ days_between('orders.ordered_on', 'spine.as_of') }}) as days_ago
    from {{ ref('feature_spine') }} as spine
    inner join {{ ref('staged_orders') }} as orders
        on spine.customer_id = orders.customer_id and spine.as_of > orders.known_on
    where orders.category is not null and not orders.is_refund and orders.ordered_on >= spine.as_of - 365
    group by all

)

-- The categories that actions are judged on get columns of their own.
select
    customer_id,
    as_of,
    {% for category in categories %}
        {% set name = modules.re.sub('[^a-z0-9_]', '_', category) %}
        {% set name = name if name == category else name ~ '_' ~ local_md5(category)[:4] %}
        min(days_ago) filter (where category = {{ text_literal(category) }}) as days_since_{{ name }}_order,
        cast(coalesce(sum(spend) filter (where category = {{ text_literal(category) }}), 0) as double)
            as spend_on_{{ name }}_365d,
    {% endfor %}
    count(*) as categories_365d,
    min_by(category, (-spend, category)) as top_category,
    cast(max(spend) as double) / nullif(cast(sum(spend) as double), 0) as top_category_share
from by_category
group by all
