select
    customer_id,
    {{ in_our_words('event') }} as event,
    channel,
    occurred_at,
    cast(occurred_at as date) as occurred_on,
    {{ known_on('occurred_at') }} as known_on
from {{ kept_rows('events') }} as kept
