{# Sure things redeem the discount too, so it is paid on all that is bought or, where the outcome is bad, on all who stay. #}
{% macro expected_cost(outcome_if_treated) -%}
    (actions.contact_cost + actions.discount_cost * greatest(0, case
        when actions.margin < 0 and actions.outcome = 'conversion' then 1 - {{ outcome_if_treated }}
        else {{ outcome_if_treated }}
    end))
{%- endmacro %}


{% macro expected_value(uplift, outcome_if_treated) -%}
    ({{ uplift }} * actions.margin - {{ expected_cost(outcome_if_treated) }})
{%- endmacro %}


{# A digest of every action's margin and costs. Money measured under other ones is not shown. #}
{% macro economics() -%}
    (
        select md5({{ join_text("concat_ws(' ', action_id, margin, contact_cost, discount_cost)", "','") }})
        from {{ ref('staged_actions') }}
    )
{%- endmacro %}
