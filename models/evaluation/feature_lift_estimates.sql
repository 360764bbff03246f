{% set asked = [] %}
{% for item in settings().lift_by %}
    {% set first = text_literal(named_feature(item if item is string else item[0], 'lift_by')) %}
    {% do asked.append([first, 'null' if item is string else text_literal(named_feature(item[1], 'lift_by'))]) %}
{% endfor %}
{% set leading = 'select subject from ' ~ ref('model_descriptions') ~ " where metric = 'uplift_importance'"
    ~ ' qualify row_number() over (partition by action_id order by estimate desc, subject asc) <= 4' %}
{% set named = (["''"] + asked | sum(start=[])) | join(', ') %}
{% set features = rows_of(ref('feature_catalog'), 'feature in (' ~ leading ~ ') or feature in (' ~ named ~ ')') %}

with drivers as (

    select
        action_id,
        subject as feature,
        row_number() over (partition by action_id order by estimate desc, subject asc) as place
    from {{ ref('model_descriptions') }}
    where metric = 'uplift_importance' and estimate > 0

),

-- Each action's four main drivers, its leading pair, and whatever the lift_by setting names.
wanted as (

    select
        action_id,
        feature,
        cast(null as string) as second_feature
    from drivers
    where place <= 4
    union distinct
    select
        action_id,
        max(feature) filter (where place = 1) as feature,
        max(feature) filter (where place = 2) as second_feature
    from drivers
    group by action_id
    union distinct
    select
        plan.action_id,
        asked.feature,
        asked.second_feature
    from {{ ref('fit_plan') }} as plan
    cross join ({{ literal_rows({'feature': 'string', 'second_feature': 'string'}, asked) }}) as asked

),

held_out as (

    select * from {{ ref('fitting_set') }}
    where is_held_out

),

long_rows as (

    select long_rows.*
    from ({{ long_features('held_out', ['action_id', 'row_id'], features) }}) as long_rows
    semi join wanted on long_rows.action_id = wanted.action_id and long_rows.feature in (wanted.feature, wanted.second_feature)

),

bins as ({{ feature_bins('long_rows', 5) }}),

binned as ({{ in_bins('long_rows', 'bins') }}),

cells as (

    select
        served.action_id,
        served.household_id,
        served.treated,
        served.weight,
        served.effect,
        served.uplift,
        concat_ws(' x ', wanted.feature, wanted.second_feature) as features,
        concat_ws(' x ', first_bins.label, second_bins.label) as cell,
        100 * (first_bins.bin + 2) + coalesce(second_bins.bin + 2, 0) as cell_order
    from wanted
    inner join binned as first_bins on wanted.action_id = first_bins.action_id and wanted.feature = first_bins.feature
    left join binned as second_bins
        on first_bins.row_id = second_bins.row_id and wanted.second_feature = second_bins.feature
    inner join {{ ref('ranked_rows') }} as served on first_bins.row_id = served.row_id and served.candidate = 'served'

),

lifts as (

    {{ terms('feature_lift', 'effect', subject='features', bin='cell_order', label='cell', predicted='uplift') }} from cells

)

{{ estimates('lifts') }}
