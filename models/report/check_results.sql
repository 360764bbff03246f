-- One row per check before publishing, whether or not it passed.
with names as (

    {{ literal_rows({'check_order': 'int', 'check_name': 'string'}, [
        [1, "'suppression'"], [2, "'consent'"], [3, "'limits'"], [4, "'inputs'"], [5, "'leakage'"], [6, "'protected_attributes'"],
    ]) }}

),

failed as (

    select
        check_name,
        {{ join_text('message', "' '") }} as reason
    from {{ ref('publish_checks') }}
    group by check_name

)

select
    names.check_order,
    coalesce(names.check_name, failed.check_name) as check_name,
    case
        when failed.check_name is not null then 'failed'
        when not settings.makes_list and names.check_name not in ('leakage', 'protected_attributes') then 'not_needed'
        when names.check_name = 'consent' and settings.waives_consent and not settings.has_consent then 'waived'
        when names.check_name = 'suppression' and settings.waives_suppressions and not settings.has_suppressions then 'waived'
        else 'passed'
    end as status,
    failed.reason
from names
full join failed on names.check_name = failed.check_name
cross join {{ ref('run_settings') }} as settings
