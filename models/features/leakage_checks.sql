{{ config(meta={'replays_families': true}) }}
-- depends_on: {{ ref('leakage_sample') }}

-- One row per family and replay, and one per reason why a family cannot be replayed.
{{ leakage_verdicts() }}
