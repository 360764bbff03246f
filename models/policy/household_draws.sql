with digests as (

    select
        households.household_id,
        settings.holdout_share,
        {{ holdout_draw('households.household_id') }} as holdout_draw,
        md5(concat(settings.salt, ':', settings.as_of, ':', households.household_id)) as daily
    from (select distinct household_id from {{ ref('audience') }}) as households
    inner join {{ ref('run_settings') }} as settings on settings.makes_list
    left join {{ source('nextbest_state', 'household_spellings') }} as spellings on households.household_id = spellings.household_id

)

select
    household_id,
    holdout_draw,
    holdout_draw < holdout_share as in_holdout,
    {{ hex_number('daily', 1) }} / power(2, 40) as pick_draw,
    {{ hex_number('daily', 11) }} / power(2, 40) as arm_draw,
    {{ hex_number('daily', 21) }} / power(2, 40) as rotation_draw
from digests
