{# Everybody who has bought, with the day from which that was known and a place in a fixed random order. #}
{% macro purchasers(orders) %}
    select
        customer_id,
        min(known_on) as known_on,
        {{ sample_order('customer_id') }} as sample_order
    from {{ orders }}
    where is_visit
    group by customer_id
{% endmacro %}


{# A spine of up to `size` purchasers for each (as_of, last_day) of `cutoffs`, drawn from those who were known then. #}
{% macro sampled_purchasers(purchasers, cutoffs, size) %}
    select
        purchasers.customer_id,
        cutoffs.as_of,
        cutoffs.last_day
    from {{ purchasers }} as purchasers
    inner join {{ cutoffs }} as cutoffs on purchasers.known_on < cutoffs.as_of
    qualify row_number() over (
        partition by cutoffs.as_of order by purchasers.sample_order, purchasers.customer_id
    ) <= {{ size }}
{% endmacro %}


{#
    Each purchaser's history from the orders known before spine.as_of, watched until spine.last_day. The orders of one
    day are one purchase. A refund is no purchase, and is spread over the customer's spend in proportion.
#}
{% macro histories(spine, orders) %}
    with days as (

        select
            spine.customer_id,
            spine.as_of,
            spine.last_day,
            {{ days_between('orders.ordered_on', 'spine.last_day') }} as days_ago,
            bool_or(orders.is_visit) as is_purchase,
            sum(greatest(orders.amount, 0)) as spent,
            sum(orders.amount) as net
        from {{ spine }} as spine
        inner join {{ orders }} as orders on spine.customer_id = orders.customer_id and spine.as_of > orders.known_on
        group by all

    ),

    totals as (

        select
            customer_id,
            as_of,
            last_day,
            count(*) filter (where is_purchase) - 1 as x,
            max(days_ago) filter (where is_purchase) as age_days,
            min(days_ago) filter (where is_purchase) as days_since_purchase,
            count(*) filter (where is_purchase and days_ago < 28) as purchases_4w,
            count(*) filter (where is_purchase and days_ago < 91) as purchases_13w,
            sum(spent) as spent,
            max_by(spent, case when is_purchase then days_ago end) as first_spent,
            coalesce(cast(greatest(sum(net), 0) as double) / cast(nullif(sum(spent), 0) as double), 0) as share_kept
        from days
        group by all

    )

    select
        * except (spent, first_spent, share_kept),
        age_days - days_since_purchase as t_x_days,
        share_kept * cast(first_spent as double) as first_spend,
        coalesce(share_kept * cast(spent - first_spent as double) / nullif(x, 0), 0) as mean_spend
    from totals
    where x >= 0
{% endmacro %}


{# The customer_value settings. While dbt is parsing, values that only have to render. #}
{% macro value_settings() %}
    {{ return(settings().get('customer_value', {'covariates': {}, 'contest_cutoffs': 0, 'horizon_weeks': 0})) }}
{% endmacro %}


{# The covariates as {name: SQL on staged_customers}. #}
{% macro covariate_columns() %}
    {% set columns, customers = {}, input_table('customers') %}
    {% for name in value_settings().covariates %}
        {% if name | lower in customers.protected %}
            {{ exceptions.raise_compiler_error(
                'customer_value.covariates: ' ~ name ~ ' is a protected attribute and cannot be a covariate. Remove it.'
            ) }}
        {% elif name == 'acquisition_channel' %}
            {% do columns.update({name: name}) %}
        {% elif customers.features.get(name) in ['number', 'text'] %}
            {% set type = 'double' if customers.features[name] == 'number' else 'string' %}
            {% do columns.update({name: 'cast(' ~ adapter.quote('extra_' ~ name) ~ ' as ' ~ type ~ ')'}) %}
        {% else %}
            {{ exceptions.raise_compiler_error(
                'customer_value.covariates: ' ~ name ~ ' is neither acquisition_channel nor a text or number column '
                ~ 'of customers that static_features names. Add it to static_features, and write it in lower_case here.'
            ) }}
        {% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
