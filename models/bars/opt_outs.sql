-- One row per customer and withdrawal of consent, unsubscribe or complaint. An empty purpose is every channel.
select
    ids.customer_id,
    bars.channel as purpose,
    bars.starts_at as effective_at,
    bars.known_on,
    case when bars.kind = 'withdrawal' then 'consent' else 'events' end as table_name,
    case when bars.kind = 'complaint' then 'complaint' else 'unsubscribe' end as event
from {{ ref('bars') }} as bars
inner join {{ ref('barred_ids') }} as ids on bars.customer_id = ids.written_id
where bars.kind <> 'suppression'
