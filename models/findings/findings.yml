version: 2

models:
  - name: uplift_deciles
    description: Predicted against observed lift on held-out rows. Equal scores share a decile.
    columns:
      - name: action_id
        description: The action.
      - name: decile
        description: "1 holds the best customers."
      - name: n_treated
        description: Treated rows.
      - name: n_control
        description: Control rows.
      - name: predicted_lift
        description: Mean predicted uplift.
      - name: observed_lift
        description: The measured effect; empty if an arm has no rows.
      - name: observed_lift_low
        description: The lower end of its 95% interval.
      - name: observed_lift_high
        description: The upper end.
  - name: gain_curves
    description: What contacting the best share of held-out customers gains, per customer overall, in outcome units.
    columns:
      - name: action_id
        description: The action.
      - name: depth
        description: The share contacted.
      - name: gain
        description: The gain.
      - name: gain_low
        description: The lower end of its 95% interval.
      - name: gain_high
        description: The upper end.
      - name: gain_over_random
        description: The gain less that of a random share of the same size. This is the Qini curve.
      - name: gain_over_random_low
        description: The lower end of its 95% interval.
      - name: gain_over_random_high
        description: The upper end.
  - name: reliability
    description: Predicted against observed outcomes on held-out rows, each under the arm that it was in.
    columns:
      - name: action_id
        description: The action.
      - name: decile
        description: "1 holds the lowest predictions."
      - name: n
        description: Rows.
      - name: predicted
        description: Mean prediction.
      - name: observed
        description: Mean outcome.
      - name: observed_low
        description: The lower end of its 95% interval.
      - name: observed_high
        description: The upper end.
  - name: leaderboard
    description: The served model, its candidates and the T- and X-learner, on the same held-out rows.
    columns:
      - name: action_id
        description: The action.
      - name: candidate
        description: The learner or candidate.
      - name: is_served
        description: Whether this is the model in use.
      - name: n
        description: Held-out rows.
      - name: qini
        description: Its Qini.
      - name: qini_low
        description: The lower end of its 95% interval.
      - name: qini_high
        description: The upper end.
      - name: qini_gap
        description: Its Qini less the served model's, paired by row.
      - name: qini_gap_low
        description: The lower end of its 95% interval.
      - name: qini_gap_high
        description: The upper end.
      - name: error_gap
        description: Its mean squared error of uplift less the served model's; above 0 is worse.
      - name: error_gap_low
        description: The lower end of its 95% interval.
      - name: error_gap_high
        description: The upper end.
      - name: blend_weight
        description: Its weight in the served blend.
  - name: probability_contest
    description: How the entrants in `probability_models` did against the built-in outcome model, on the same held-out rows.
    columns:
      - name: action_id
        description: The action.
      - name: entrant
        description: "`built_in`, `xgboost`, `tabnet` or `ft_transformer`."
      - name: log_loss
        description: The log-loss of its calibrated probabilities.
      - name: gain
        description: The share of the built-in model's log-loss that it saves.
      - name: gain_low
        description: The lower end of the gain's paired 95% interval.
      - name: gain_high
        description: The upper end of that interval.
      - name: shipped
        description: Whether it supplies the action's probabilities.
  - name: uplift_drivers
    description: How much each feature matters to each action's model.
    columns:
      - name: action_id
        description: The action.
      - name: feature
        description: The feature.
      - name: uplift_importance
        description: Its share of what explains uplift.
      - name: outcome_importance
        description: Its share of what explains the outcome.
  - name: lift_by_feature
    description: Held-out lift by bins of each action's main drivers, of its leading pair, and of what `lift_by` names.
    columns:
      - name: action_id
        description: The action.
      - name: features
        description: A feature, or two joined by ` x `.
      - name: bin_order
        description: Sorts the bins.
      - name: bin
        description: The values in the bin.
      - name: n_treated
        description: Treated rows.
      - name: n_control
        description: Control rows.
      - name: predicted_lift
        description: Mean predicted uplift.
      - name: observed_lift
        description: The measured effect; empty if an arm has no rows.
      - name: observed_lift_low
        description: The lower end of its 95% interval.
      - name: observed_lift_high
        description: The upper end.
  - name: segment_profiles
    description: Each segment's size, and its typical value of each of the action's eight main features.
    columns:
      - name: action_id
        description: The action.
      - name: segment
        description: The segment.
      - name: customers
        description: Customers in it.
      - name: mean_uplift
        description: Their mean predicted uplift.
      - name: mean_outcome_if_control
        description: Their mean predicted outcome without a contact.
      - name: feature
        description: A feature.
      - name: median
        description: Its median, in a sample of 10,000 customers, if it is a number.
      - name: commonest_level
        description: Its commonest value there, if it is text.
  - name: treatment_overlap
    description: For observational actions, a histogram of the estimated chance of being contacted.
    columns:
      - name: action_id
        description: The action.
      - name: probability_from
        description: The bin's lower edge.
      - name: probability_to
        description: Its upper edge.
      - name: n_treated
        description: Contacted rows.
      - name: n_control
        description: Other rows.
      - name: n_trimmed
        description: Rows left out for having no counterpart.
  - name: covariate_balance
    description: For observational actions, the difference between the arms in standard deviations.
    columns:
      - name: action_id
        description: The action.
      - name: feature
        description: The feature; for text, its commonest value.
      - name: imbalance_before
        description: As found.
      - name: imbalance_after
        description: After trimming and weighting. Under 0.1 is good.
  - name: sensitivity_bounds
    description: For observational actions, Rosenbaum bounds on propensity-matched pairs.
    columns:
      - name: action_id
        description: The action.
      - name: gamma
        description: How many times a hidden cause may multiply the odds of being contacted.
      - name: p_value_bound
        description: The largest one-sided p-value that such a cause could give.
  - name: policy_value
    description: What each policy would have earned on held-out randomised rows, without limits or fatigue.
    columns:
      - name: policy
        description: "`nextbest`, `nobody`, `everybody`, `best_single_action` or `propensity`."
      - name: measured_on
        description: The day of the fit that measured it.
      - name: contacts_per_customer
        description: The share of customers that it contacts.
      - name: cost_per_customer
        description: What it spends.
      - name: profit_per_customer
        description: Its measured incremental profit.
      - name: profit_per_customer_low
        description: The lower end of its 95% interval.
      - name: profit_per_customer_high
        description: The upper end.
      - name: our_advantage
        description: Our policy's profit less this one's, paired by row.
      - name: our_advantage_low
        description: The lower end of its 95% interval.
      - name: our_advantage_high
        description: The upper end.
  - name: budget_curve
    description: Measured profit against spend for one run over today's customers, from held-out randomised rows.
    columns:
      - name: step
        description: Rises with the budget.
      - name: budget
        description: The spend.
      - name: profit
        description: The incremental profit, net of that spend.
      - name: profit_low
        description: The lower end of its 95% interval.
      - name: profit_high
        description: The upper end.
  - name: promotions
    description: >
      One row per model ever fitted, with how it did against the incumbent. Gains above 0 favour the challenger.
    columns:
      - name: action_id
        description: The action.
      - name: trained_on
        description: The day of the fit.
      - name: model_version
        description: The challenger.
      - name: incumbent_version
        description: The healthy model that it had to beat, if any.
      - name: fit_reason
        description: Why it was fitted.
      - name: verdict
        description: Its own verdict.
      - name: promoted
        description: Whether it went into service.
      - name: promotion_reason
        description: Why, or what it lost on.
      - name: log_loss_gain
        description: The fall in calibrated log-loss; for amounts, in squared error.
      - name: log_loss_gain_low
        description: The lower end of its 95% interval.
      - name: log_loss_gain_high
        description: The upper end.
      - name: qini_gain
        description: The rise in Qini.
      - name: qini_gain_low
        description: The lower end of its 95% interval.
      - name: qini_gain_high
        description: The upper end.
      - name: top_decile_lift_gain
        description: The rise in top-decile lift.
      - name: top_decile_lift_gain_low
        description: The lower end of its 95% interval.
      - name: top_decile_lift_gain_high
        description: The upper end.
      - name: holdout_revenue_gain
        description: The rise in measured profit per customer, averaged over all budgets.
      - name: holdout_revenue_gain_low
        description: The lower end of its 95% interval.
      - name: holdout_revenue_gain_high
        description: The upper end.
  - name: latest_policy_estimates
    description: Those figures from the last run that fitted every action.
  - name: new_readings
    description: Today's rows for the monitor log.
  - name: monitor_log
    description: Every reading of every monitor. Its columns are those of the source of the same name.
  - name: alerts
    description: What needs a person's attention, in words.
  - name: measured_months
    description: Each action's months of closed randomised campaigns, and whether their figures are already kept.
  - name: fresh_months
    description: The effect in each month that is not kept yet, adjusted for a covariate.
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
  - name: input_notices
    description: What is unused in the input, missing from it or unmatched, in sentences for the log and the report.
  - name: all_readings
    description: "`monitor_log` with this run's readings, which are logged only if it publishes."
