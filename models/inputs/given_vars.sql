{% do refuse_shadowed_models() %}

{% set invocation = {
    'settings': given_settings(),
    'relations': given_relations(),
    'command_line_names': invocation_args_dict.get('vars', {}) | list,
    'project_dir': invocation_args_dict.get('project_dir', '.') | string,
    'scratch_folders': [flags.LOG_PATH | string, (flags.TARGET_PATH or '') | string],
    'state_schema': source('nextbest_state', 'decision_log').schema,
    'target': target.name ~ ' (schema ' ~ target.schema ~ ')',
    'database_path': target.get('path', 'nextbest'),
    'is_publishing': is_publishing(),
    'replaces_draft': is_draft() and writes_list(),
    'own_relations': own_relations(),
} %}

select {{ text_literal(tojson(invocation)) }} as invocation
