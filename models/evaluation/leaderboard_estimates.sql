with paired as (

    select
        rival.action_id,
        rival.household_id,
        rival.treated,
        rival.weight,
        rival.candidate,
        rival.effect,
        rival.uplift,
        rival.qini_term,
        served.qini_term as served_qini_term,
        served.uplift as served_uplift
    from {{ ref('ranked_rows') }} as rival
    inner join {{ ref('ranked_rows') }} as served on rival.row_id = served.row_id and served.candidate = 'served'
    semi join (select row_id from {{ ref('held_out_set') }} where compares_learners) as compared on rival.row_id = compared.row_id

),

comparisons as (

    {{ terms('candidate_qini', 'qini_term', subject='candidate') }} from paired
    union all
    {{ terms('candidate_qini_gap', 'qini_term - served_qini_term', subject='candidate') }} from paired
    union all
    -- The noise in the doubly robust score cancels, leaving the difference in squared error against true uplift.
    {{ terms('candidate_error_gap', 'power(effect - uplift, 2) - power(effect - served_uplift, 2)', subject='candidate') }}
    from paired

)

{{ estimates('comparisons') }}
