-- depends_on: {{ ref('publish_audit') }}

{# A run that builds leakage_checks has replayed the families already. Any other would find an earlier run's verdict there. #}
{% if execute and not is_selected('leakage_checks') and load_relation(ref('publish_audit')) %}
    {{ fresh_leakage_failures() }}
{% else %}
    {{ explained_failures(ref('publish_audit'), "check_name = 'leakage'") }}
{% endif %}
