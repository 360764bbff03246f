{% set drivers = '(select feature from ' ~ ref('uplift_drivers')
    ~ ' qualify row_number() over (partition by action_id order by uplift_importance + outcome_importance desc, feature) <= 8)' %}

with segments as (

    select
        action_id,
        segment,
        count(*) as customers,
        round(avg(uplift), 8) as mean_uplift,
        round(avg(outcome_if_control), 8) as mean_outcome_if_control
    from {{ ref('customer_scores') }}
    group by all

),

sampled as (

    select
        scores.action_id,
        scores.segment,
        features.*
    from {{ ref('drift_sample') }} as features
    inner join {{ ref('customer_scores') }} as scores on features.customer_id = scores.customer_id

),

drivers as (

    select
        action_id,
        feature
    from {{ ref('uplift_drivers') }}
    qualify row_number() over (partition by action_id order by uplift_importance + outcome_importance desc, feature asc) <= 8

),

counted as (

    select
        long_rows.action_id,
        long_rows.segment,
        long_rows.feature,
        long_rows.level,
        count(*) as n,
        percentile_cont(0.5) within group (order by long_rows.number) as median
    from (
        {{ long_features('sampled', ['action_id', 'segment'], rows_of(ref('feature_catalog'), 'feature in ' ~ drivers)) }}
    ) as long_rows
    inner join drivers on long_rows.action_id = drivers.action_id and long_rows.feature = drivers.feature
    group by long_rows.action_id, long_rows.segment, long_rows.feature, long_rows.level
    qualify row_number() over (
        partition by long_rows.action_id, long_rows.segment, long_rows.feature order by n desc, long_rows.level asc
    ) = 1

)

select
    segments.*,
    counted.feature,
    counted.median,
    counted.level as commonest_level
from segments
left join counted on segments.action_id = counted.action_id and segments.segment = counted.segment
