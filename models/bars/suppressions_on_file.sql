-- One row per suppression, held by a customer or, once they are erased, by their household. An empty channel is all.
select
    ids.customer_id,
    cast(null as string) as household_id,
    bars.channel,
    bars.reason,
    bars.starts_at,
    bars.ends_on,
    bars.known_on
from {{ ref('bars') }} as bars
inner join {{ ref('barred_ids') }} as ids on bars.customer_id = ids.written_id
where bars.kind = 'suppression' and bars.ended_because is null

union all

select null, erased.household_id, channels.purpose, null, erased.starts_at, erased.ends_on, erased.known_on
from {{ ref('erased_suppressions') }} as erased
left join {{ ref('purposes') }} as channels on erased.channel = channels.purpose and channels.is_channel
