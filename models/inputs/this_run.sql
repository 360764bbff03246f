-- One row for run_log. A repeat of a day that stands is the same run, so that it adds nothing to history.
with repeated as (

    select runs.run_number, runs.run_id
    from {{ history('run_log') }} as runs
    inner join {{ ref('run_settings') }} as settings
        on
            runs.as_of = settings.as_of
            and runs.makes_list = settings.makes_list
            and runs.database_path = settings.database_path
            and runs.output_folder = settings.output_folder
    where runs.is_published and runs.run_number = (select max(run_number) from {{ source('nextbest_state', 'run_log') }})

)

select
    coalesce(repeated.run_number, (select max(run_number) + 1 from {{ source('nextbest_state', 'run_log') }}), 1) as run_number,
    coalesce(repeated.run_id, '{{ invocation_id }}') as run_id,
    settings.as_of,
    settings.makes_list,
    settings.database_path,
    settings.output_folder,
    false as is_published
from {{ ref('run_settings') }} as settings
left join repeated on true
