{% set features = rows_of(ref('feature_catalog'), 'feature in (select subject from ' ~ ref('model_descriptions') ~ ')') %}

with top_features as (

    select
        action_id,
        subject as feature,
        round(sum(estimate), 10) as importance
    from {{ ref('model_descriptions') }}
    where metric in ('outcome_importance', 'uplift_importance')
    group by action_id, subject
    qualify row_number() over (partition by action_id order by importance desc, feature asc) <= 30

),

long_rows as (

    select long_rows.*
    from ({{ long_features(ref('reference_set'), ['action_id'], features) }}) as long_rows
    inner join top_features on long_rows.action_id = top_features.action_id and long_rows.feature = top_features.feature
    union all
    select
        action_id,
        '(uplift)' as feature,
        uplift as number,
        null as level
    from {{ ref('reference_scores') }}

),

-- The bins for missing and unseen values are kept even when empty: that is where a broken feed shows.
bins as (

    {{ feature_bins('long_rows', 10) }}
    union all
    select distinct long_rows.action_id, long_rows.feature, spare.bin, null, null, null, null
    from long_rows
    cross join ({{ literal_rows({'bin': 'int'}, [[-1], [-2]]) }}) as spare

),

counted as (

    select
        action_id,
        feature,
        bin,
        count(*) as n
    from ({{ in_bins('long_rows', 'bins') }}) as binned
    group by all

)

select
    challengers.model_version,
    bins.*,
    coalesce(counted.n, 0) as n
from bins
inner join {{ ref('challenger_models') }} as challengers on bins.action_id = challengers.action_id
left join counted on bins.action_id = counted.action_id and bins.feature = counted.feature and bins.bin = counted.bin
