{{ config(materialized='replaced_view', pre_hook=[
    "{{ stop_on(ref('publish_audit')) }}",
    "{{ record({
        'run_log': ref('this_run'),
        'bar_log': '(select * from ' ~ ref('bars') ~ ' where is_unrecorded)',
        'bar_end_log': ref('ended_bars'),
        'household_log': '(select * from ' ~ ref('seen_households') ~ ' where is_unrecorded)',
        'inherited_suppressions': ref('erased_suppressions'),
        'estimate_log': ref('new_estimates'),
        'drift_baselines': ref('new_baselines'),
        'model_registry': ref('new_models'),
        'control_log': ref('new_controls'),
        'policy_log': ref('todays_policy'),
        'decision_log': ref('todays_decisions'),
        'list_log': ref('list_changes'),
    }) }}",
]) }}

-- depends_on: {{ ref('waiting_bars') }}, {{ ref('waiting_households') }}

-- Every decision that will count once the list is out. The hooks log them, and all that led to them, once every check has passed.
{{ with_new_rows('decision_log', ref('todays_decisions')) }}
