{{ config(materialized='replaced_view') }}

select * from {{ ref('allocation_options') }}
where
    not {{ is_past_cap() }}
    or household_id in (
        select turns.household_id from {{ ref('household_turns') }} as turns
        where turns.is_close_call
    )
