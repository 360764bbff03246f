{{ config(pre_hook="{{ build_families(ref('feature_spine')) }}", meta={'replays_families': true}) }}

{{ all_features(ref('feature_spine')) }}
