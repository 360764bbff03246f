{{ config(severity='warn') }}
-- depends_on: {{ ref('recorded_findings') }}

{{ explained_failures(ref('compliance_audit')) }}
