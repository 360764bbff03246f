{{ config(materialized='replaced_view') }}
{% set draw = hex_number("md5(concat(settings.salt, ':tie:', settings.as_of, ':', options.customer_id, ':', options.action_id))") %}

-- Prices alone cannot split a mass of equal values, so each is nudged by under 1 part in 100,000.
select
    options.*,
    options.expected_value * (1 + 1e-5 * (0.5 - {{ draw }} / power(2, 40))) as nudged_value,
    options.rotation_draw < allocation_size.sampled_share as is_sampled
from {{ ref('allocation_options') }} as options
cross join {{ ref('allocation_size') }} as allocation_size
cross join {{ ref('policy_settings') }} as settings
where {{ is_past_cap() }}
