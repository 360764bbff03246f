with provided as (

    select
        bool_or(provided) filter (where table_name = 'consent') as has_consent,
        bool_or(provided) filter (where table_name = 'suppressions') as has_suppressions,
        max(rows_in) filter (where table_name = 'suppressions') as suppression_rows,
        bool_or(provided) filter (where table_name = 'actions') as has_actions,
        bool_or(provided) filter (where table_name = 'experiment_score') as has_score_file
    from {{ ref('input_manifest') }}

)

select
    settings.* except (message),
    claim.database_path,
    claim.output_folder,
    claim.refusal as output_refusal,
    provided.has_consent,
    provided.has_suppressions,
    provided.suppression_rows,
    settings.is_experiment and not provided.has_score_file as scores_own_rows,
    case
        when settings.is_experiment
            then
                (provided.has_consent or settings.waives_consent)
                and (provided.has_suppressions or settings.waives_suppressions)
        else provided.has_actions
    end as makes_list
from {{ ref('checked_settings') }} as settings
cross join {{ ref('output_claim') }} as claim
cross join provided
