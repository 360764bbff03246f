version: 2

models:
  - name: customer_scores
    description: One row per customer and action.
    columns:
      - name: customer_id
        description: The customer.
      - name: action_id
        description: The action.
      - name: as_of
        description: The reference date.
      - name: outcome_if_control
        description: >
          The calibrated probability, or expected amount, without a contact. The control arm's mean if the model failed
          the calibration gate.
      - name: outcome_if_treated
        description: The same with a contact.
      - name: uplift
        description: The model's shrunk estimate of the contact's effect, whatever the verdict; empty if `untested`.
      - name: uplift_sd
        description: The uncertainty of that estimate.
      - name: expected_value
        description: Uplift times margin, less the contact cost and the expected discount.
      - name: segment
        description: "`persuadable`, `sure_thing`, `lost_cause`, `do_not_disturb` or `uncertain`."
      - name: model_version
        description: The model in service.
  - name: action_evidence
    description: One row per action, with what has been measured about it.
    columns:
      - name: action_id
        description: The action.
        data_tests: [unique]
      - name: verdict
        description: "`ranks`, `average_only`, `no_effect_shown` or `untested`."
      - name: evaluated_on
        description: "`out_of_time` or `cross_fit`."
      - name: n_treated
        description: Treated rows behind the average effect.
      - name: n_control
        description: Control rows behind it.
      - name: treated_mean
        description: The mean outcome when contacted.
      - name: control_mean
        description: The mean outcome when not.
      - name: ece
        description: Expected calibration error on held-out rows, over deciles.
      - name: is_calibrated
        description: Whether the model's probabilities passed the gate, and so are published.
      - name: average_effect
        description: The doubly robust effect of a contact, over all closed windows.
      - name: average_effect_low
        description: The lower end of its 95% interval.
      - name: average_effect_high
        description: The upper end.
      - name: qini
        description: How much better than random the ranking is on held-out rows, in outcome units.
      - name: qini_low
        description: The lower end of its 95% interval.
      - name: qini_high
        description: The upper end.
      - name: top_decile_lift
        description: The effect in the best tenth of held-out rows.
      - name: top_decile_lift_low
        description: The lower end of its 95% interval.
      - name: top_decile_lift_high
        description: The upper end.
      - name: auuc
        description: The area under the gain curve.
      - name: auuc_low
        description: The lower end of its 95% interval.
      - name: auuc_high
        description: The upper end.
      - name: placebo_effect
        description: For observational actions, the apparent effect on the window before the contact.
      - name: placebo_effect_low
        description: The lower end of its 95% interval.
      - name: placebo_effect_high
        description: The upper end.
      - name: design
        description: "`randomised` or `observational`."
      - name: overlap
        description: "For observational actions: `passed`, `poor` or `failed`."
      - name: n_trimmed
        description: Rows left out for having no counterpart in the other arm.
      - name: placebo
        description: "For observational actions: `passed`, `failed` or `not_run`."
      - name: critical_gamma
        description: The hidden bias, as an odds ratio, that would explain an observational effect away.
      - name: sent_by
        description: "`model`, `rule` (the average effect), `test` or `paused`."
      - name: learner
        description: The learner that was fitted.
      - name: trained_on
        description: The day of the fit.
      - name: model_version
        description: The model in service.
      - name: summary
        description: The verdict in plain words.
  - name: decisions
    description: Every decision ever published, sent or withheld. Its columns are those of the source `decision_log`.
  - name: contact_list
    description: One row per message to send today. It is replaced only when every check has passed.
    columns:
      - name: decision_id
        description: Pass it back in `contacts`, so that the send is counted once.
        data_tests: [unique]
      - name: as_of
        description: The day of the list.
      - name: customer_id
        description: Whom to contact.
      - name: household_id
        description: Their household, which is on the list once.
        data_tests: [unique]
      - name: action_id
        description: With what.
      - name: channel
        description: How.
      - name: expected_value
        description: The predicted profit; empty for an untested action.
  - name: incrementality
    description: Measured profit from randomised campaigns and decisions whose windows have closed.
    columns:
      - name: action_id
        description: The action.
      - name: month
        description: The first day of the month of the contacts; empty for an experiment without dates.
      - name: n_treated
        description: Customers contacted.
      - name: n_control
        description: Customers withheld at random.
      - name: cost
        description: Contact costs and the discounts redeemed.
      - name: effect
        description: The effect of a contact, in outcome units; empty if an arm has under ten rows, nobody responded, or the arms differed beforehand.
      - name: effect_low
        description: The lower end of its 95% interval.
      - name: effect_high
        description: The upper end.
      - name: incremental_profit
        description: What the contacts earned that would not have come anyway, net of their cost.
      - name: incremental_profit_low
        description: The lower end of its 95% interval.
      - name: incremental_profit_high
        description: The upper end.
  - name: programme_incrementality
    description: >
      One row with the whole programme's profit against the permanent holdout. Empty until both sides have thirty
      households.
    columns:
      - name: started_on
        description: The day of the first decision with such a holdout.
      - name: as_of
        description: The reference date.
      - name: n_reachable
        description: Households outside the holdout.
      - name: n_holdout
        description: Households in it.
      - name: cost
        description: Contact costs and expected discounts so far, for the households that are compared.
      - name: incremental_profit
        description: The extra margin from households outside the holdout, net of that cost.
      - name: incremental_profit_low
        description: The lower end of its 95% interval.
      - name: incremental_profit_high
        description: The upper end.
  - name: published_tables
    description: The Parquet files written for analysts.
  - name: published_list
    description: The files of the list and of the decision log, written once every check has passed.
  - name: list_violations
    description: Messages on the published list that today's consent or suppressions forbid. Empty when all is well.
