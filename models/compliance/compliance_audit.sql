{{ config(materialized='replaced_view') }}

select
    *,
    case
        when
            audited_on = max(audited_on) over ()
            and greatest(suppression_violations, consent_violations, holdout_violations, control_violations) > 0
            then concat(
                'Of ', sends, ' sends in the quarter from ', quarter, ', ',
                concat_ws(
                    ', ',
                    nullif(suppression_violations, 0) || ' broke a suppression',
                    nullif(consent_violations, 0) || ' lacked consent',
                    nullif(holdout_violations, 0) || ' reached the holdout',
                    nullif(control_violations, 0) || ' reached a control'
                ),
                '. The view send_violations lists them.'
            )
    end as message
from {{ history('audit_log') }}
