{{ config(materialized='replaced_view') }}

select
    gain.action_id,
    gain.bin / 10 as depth,
    {{ with_interval('gain', 'gain.estimate', 'gain.std_error') }},
    {{ with_interval('gain_over_random', 'excess.estimate', 'excess.std_error') }}
from {{ champion_estimates(['gain']) }} as gain
inner join {{ champion_estimates(['gain_over_random']) }} as excess
    on gain.action_id = excess.action_id and gain.bin = excess.bin
