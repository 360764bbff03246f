with served as (

    select
        *,
        {{ mid_rank('predicted_outcome', 'action_id') }} as outcome_rank
    from {{ ref('ranked_rows') }}
    where candidate = 'served'

),

depths as (select n as tenths from ({{ counting(1, 10) }}) as numbers),

lifts as (

    {{ terms('qini', 'qini_term', predicted='(mid_rank - 0.5) * direction * uplift') }} from served
    union all
    {{ terms('auuc', 'effect * mid_rank') }} from served
    union all
    {{ terms('top_decile_lift', 'effect', predicted='uplift', weight='weight * ' ~ in_top(0.1)) }}
    from served
    where {{ in_top(0.1) }} > 0
    union all
    {{ terms('decile_lift', 'effect', bin='10 - floor(10 * mid_rank)', predicted='uplift') }} from served
    union all
    {{ terms('gain', 'effect * ' ~ in_top('tenths / 10'), bin='tenths') }} from served cross join depths
    union all
    {{ terms('gain_over_random', '(effect - mean_effect) * (' ~ in_top('tenths / 10') ~ ' - tenths / 10)', bin='tenths') }}
    from served cross join depths

),

outcomes as (

    {{ terms('reliability', 'outcome', subject='scale', bin='1 + floor(10 * outcome_rank)', predicted='predicted_outcome') }} from served

)

{{ estimates('lifts') }}
union all
{{ estimates('outcomes', needs_both_arms=false) }}
