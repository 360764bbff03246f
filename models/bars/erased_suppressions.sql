{% set erasures = source('nextbest_state', 'erasure_log') %}

-- An erased customer's suppressions go on protecting those they lived with: those on file at the erasure, and any since.
with exported as (

    select
        channel,
        starts_at,
        {{ last_day_of_suppression('ends_at') }} as ends_on,
        {{ known_on('starts_at') }} as known_on,
        -- A landed copy holds the digest in place of the id.
        customer_id as landed_digest,
        {{ one_way_digest('customer_id') }} as customer_digest,
        {{ one_way_digest(loose_id('customer_id')) }} as loose_digest
    from ({{ checked_rows('suppressions') }}) as checked
    where coalesce(rejected_because, 'erased') = 'erased'

)

select household_id, channel, starts_at, {{ last_day_of_suppression('ends_on') }} as ends_on, known_on
from {{ source('nextbest_state', 'inherited_suppressions') }}
{% for ours, theirs in [('landed', 'customer'), ('customer', 'customer'), ('loose', 'loose')] %}
    union distinct
    select erasures.household_id, exported.channel, exported.starts_at, exported.ends_on, exported.known_on
    from exported
    inner join {{ erasures }} as erasures on exported.{{ ours }}_digest = erasures.{{ theirs }}_digest
    where erasures.household_id is not null
{% endfor %}
