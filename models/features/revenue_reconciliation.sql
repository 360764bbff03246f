{{ config(materialized='replaced_view') }}
{# An amount past the limit fits no decimal. Its row is rejected, and it counts on neither side. #}
{% set amount = 'cast(case when abs(amount) < ' ~ number_limits('orders').amount ~ ' then amount end as decimal(18, 4))' %}
{% set spend = 0 if settings().experiment else 'total_spend' %}

-- What was read is what was kept plus what was rejected, and what was kept and known is in the features.
with totals as (

    select
        (select sum({{ amount }}) from ({{ input_table('orders').sql }}) as typed) as amount_in,
        (select coalesce(sum(amount), 0) from {{ ref('staged_orders') }}) as amount_kept,
        (select coalesce(sum({{ amount }}), 0) from {{ ref('rejected_rows') }}) as amount_rejected,
        (
            select sum(orders.amount) from {{ ref('staged_orders') }} as orders
            inner join {{ ref('feature_values') }} as spine
                on orders.customer_id = spine.customer_id and orders.known_on < spine.as_of
        ) as amount_known,
        (select sum(cast({{ spend }} as decimal(28, 4))) from {{ ref('customer_features') }}) as amount_in_features,
        -- Features are doubles, which hold about 15 digits.
        (select 0.005 + 1e-15 * sum(abs({{ spend }})) from {{ ref('customer_features') }}) as tolerance

)

select
    * except (tolerance),
    case
        when amount_in <> amount_kept + amount_rejected or abs(amount_known - amount_in_features) > tolerance
            then 'Revenue does not reconcile between the input and the features: see revenue_reconciliation.'
    end as message
from totals
