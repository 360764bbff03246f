select
    customer_id,
    reason,
    channel,
    starts_at,
    cast(starts_at as date) as starts_on,
    {{ last_day_of_suppression('ends_at') }} as ends_on,
    {{ known_on('starts_at') }} as known_on
from {{ kept_rows('suppressions') }} as kept
