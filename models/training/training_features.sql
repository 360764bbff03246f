{{ config(pre_hook="{{ build_families(ref('training_spine')) }}", meta={'replays_families': true}) }}

{{ all_features(ref('training_spine')) }}
