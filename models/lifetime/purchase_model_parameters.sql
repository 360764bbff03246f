{{ config(materialized='replaced_view') }}

select
    model,
    parameter,
    estimate,
    std_error,
    -- The interval of a parameter that must be positive is taken on the log scale, where it was fitted.
    {% for bound, sign in [('low', '-'), ('high', '+')] %}
        case
            when rate is null then estimate * exp({{ sign }}1.6449 * std_error / estimate)
            else estimate {{ sign }} 1.6449 * std_error
        end as estimate_{{ bound }},
    {% endfor %}
    log_likelihood,
    customers,
    converged,
    status,
    rate,
    covariate,
    level,
    reference_level
from {{ ref('purchase_fits') }}
