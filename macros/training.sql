{# Folds and training samples follow from this, so a household is never split between them. #}
{% macro household_hash(household_id) -%}
    {{ hex_number("md5(concat('fold', " ~ household_id ~ '))') }}
{%- endmacro %}


{% macro household_of(assignments, customers) -%}
    coalesce({{ assignments }}.household_id, {{ customers }}.household_id, concat('customer ', {{ assignments }}.customer_id))
{%- endmacro %}


{% macro in_campaign(assignments, campaigns) -%}
    {{ assignments }}.action_id = {{ campaigns }}.action_id
    and {{ assignments }}.campaign_id = {{ campaigns }}.campaign_id
    and {{ assignments }}.randomised = {{ campaigns }}.randomised
{%- endmacro %}


{# A large group's own treated share is what happened, even where the plan said otherwise. #}
{% macro treated_probability() -%}
    {% set same_plan = 'over (partition by action_id, campaign_id, randomised, probability)' %}
    case
        when randomised and (probability is null or count(*) {{ same_plan }} >= 200)
            then avg(cast(treated as int)) {{ same_plan }}
        else probability
    end
{%- endmacro %}


{# Makes a model's own picks stand for everybody who was eligible. The cap keeps a few rows from swamping the rest. #}
{% macro selection_weight(selection_probability) -%}
    least(1 / {{ selection_probability }}, 10)
{%- endmacro %}


{# In a query grouped by action and date: the share of the action's rows from that date on. #}
{% macro share_from_date(rows) -%}
    sum(count(*)) over (partition by {{ rows }}.action_id order by {{ rows }}.assigned_on desc)
    / sum(count(*)) over (partition by {{ rows }}.action_id)
{%- endmacro %}


{# Scores of training rows by their own action's models, beside what happened. #}
{% macro judged_rows(scores) %}
    select
        evidence.action_id,
        evidence.row_id,
        evidence.household_id,
        evidence.treated,
        evidence.weight,
        evidence.outcome,
        evidence.effect,
        scores.candidate,
        scores.fold,
        scores.uplift,
        actions.direction,
        actions.scale,
        case when evidence.treated then scores.outcome_if_treated else scores.outcome_if_control end as predicted_outcome,
        {{ expected_value('scores.uplift', 'scores.outcome_if_treated') }} as expected_value,
        {{ expected_value('evidence.effect', 'evidence.m1') }} as measured_profit
    from {{ scores }} as scores
    inner join {{ ref('evidence_rows') }} as evidence
        on scores.row_id = evidence.row_id and scores.scored_action_id = evidence.action_id
    inner join {{ ref('staged_actions') }} as actions on evidence.action_id = actions.action_id
    where scores.uplift is not null
{% endmacro %}
