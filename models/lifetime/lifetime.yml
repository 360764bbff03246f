version: 2

models:
  - name: customer_value
    description: One row for each customer who has bought. Figures are NULL where their model has no fit.
    columns:
      - name: customer_id
        description: The customer.
        data_tests: [unique]
      - name: forecaster
        description: "What gave `expected_purchases`: `pareto_nbd`, `boosting` or `boosting_with_pareto_nbd`."
      - {name: status, description: "`ok`, or why a figure is missing or doubtful."}
      - {name: p_alive, description: "The chance of still being a customer, by the Pareto/NBD."}
      - {name: expected_purchases, description: Days with a purchase in the next `horizon_weeks`.}
      - {name: expected_order_value, description: "Spend on one such day, net of refunds."}
      - {name: lifetime_value, description: "Expected future spend, discounted, times `margin`."}
      - {name: lifetime_value_low, description: "The low end of its 90% interval, from the parameters' errors."}
      - {name: lifetime_value_high, description: The high end of that interval.}
      - {name: lifetime_value_sd, description: The standard deviation of what the customer will really be worth.}
      - {name: p_alive_bg_nbd, description: "`p_alive` by the BG/NBD."}
      - {name: expected_purchases_bg_nbd, description: "`expected_purchases` by the BG/NBD."}

  - name: purchase_model_parameters
    description: One row for each model and parameter. Time is in weeks, and for `sbg` in membership periods.
    columns:
      - {name: model, description: "`pareto_nbd`, `bg_nbd`, `gamma_gamma` or `sbg`."}
      - name: parameter
        description: >
          Its usual name, or a coefficient such as `dropout:acquisition_channel=social`. The row
          `frequency_spend_correlation` is Gamma-Gamma's independence check.
      - {name: estimate, description: The maximum-likelihood estimate. A coefficient is a log ratio of mean rates.}
      - {name: std_error, description: From the observed information. NULL if the data do not pin the parameter down.}
      - {name: estimate_low, description: The low end of the 90% Wald interval.}
      - {name: estimate_high, description: The high end of that interval.}
      - {name: log_likelihood, description: "The model's, over the customers it was fitted to."}
      - {name: customers, description: How many those were.}
      - {name: converged, description: "Whether the model has a fit. If not, it has no estimates."}
      - {name: status, description: "`ok`, or what went wrong."}
      - {name: rate, description: "For a coefficient, `purchase` or `dropout`."}
      - {name: covariate, description: "For a coefficient, its column."}
      - {name: level, description: "For a text covariate, the level."}
      - {name: reference_level, description: The level that it is compared with.}

  - name: channel_rates
    description: >
      One row for each level of each text covariate, with other covariates at their reference level or at zero.
      With no text covariate, one row for all customers.
    columns:
      - {name: covariate, description: "The column, such as `acquisition_channel`."}
      - {name: level, description: "Its value, or `(missing)`, or `(other)` for rare values together."}
      - {name: reference_level, description: The level that the ratios compare with.}
      - {name: purchase_ratio, description: The mean purchase rate over the reference's.}
      - {name: purchase_ratio_low, description: The low end of its 90% interval.}
      - {name: purchase_ratio_high, description: The high end of that interval.}
      - {name: dropout_ratio, description: The mean dropout rate over the reference's.}
      - {name: dropout_ratio_low, description: The low end of its 90% interval.}
      - {name: dropout_ratio_high, description: The high end of that interval.}
      - {name: purchase_rate, description: Mean purchases a week while still a customer.}
      - {name: dropout_rate, description: Mean dropouts a week.}
      - {name: new_customer_purchases, description: Expected repeat purchases in a new customer's first `horizon_weeks`.}
      - {name: treat_differently, description: "Whether a ratio is over 20% from 1, with an interval that excludes 1."}

  - name: membership_retention
    description: Retention of paid memberships at each of the first 36 renewals.
    columns:
      - {name: renewal, description: 1 for the end of the first period.}
      - {name: members_due, description: Memberships that have reached it.}
      - {name: observed_retention, description: The share of those that were renewed.}
      - {name: retention, description: That share by the shifted beta-geometric.}
      - {name: survival, description: The modelled share of new members who get past this renewal.}

  - name: forecaster_scorecard
    description: Holdout errors for each cutoff, forecaster and frequency group.
    columns:
      - {name: cutoff, description: The last day that the forecasters saw.}
      - {name: forecaster, description: "`pareto_nbd`, `boosting` or `boosting_with_pareto_nbd`."}
      - {name: frequency_group, description: "Repeat purchases by the cutoff: `0`, `1`, `2-3`, `4-7`, `8+` or `all`."}
      - {name: customers, description: Customers in the group.}
      - {name: actual_purchases, description: Their purchases in the `horizon_weeks` after the cutoff.}
      - {name: mae, description: Mean absolute error.}
      - {name: rmse, description: Root mean squared error.}
      - {name: bias, description: "Forecast less actual purchases, in total."}

  - name: forecaster_contest
    description: Each boosting challenger against the Pareto/NBD. Empty when the history is too short for a contest.
    columns:
      - {name: cutoff, description: "The last day that the forecasters saw. NULL for all cutoffs together, which decides."}
      - {name: challenger, description: "`boosting` or `boosting_with_pareto_nbd`."}
      - {name: customers, description: Customers on whom both were scored.}
      - {name: pareto_nbd_mae, description: The Pareto/NBD's mean absolute error.}
      - {name: challenger_mae, description: The challenger's.}
      - {name: mae_difference, description: The first less the second. Above 0 the challenger is better.}
      - {name: mae_difference_low, description: "The low end of its 95% interval, from a paired bootstrap of customers."}
      - {name: mae_difference_high, description: The high end of that interval.}
      - {name: is_deployed, description: Whether this challenger won the contest.}

  - name: purchase_histories
    description: Every purchaser's history today, and a sample's at each of the contest's cutoffs.
    columns:
      - name: x
        description: "Days with a purchase, after the first."
        data_tests:
          - not_null
      - {name: t_x_days, description: Days from the first purchase to the last.}
      - {name: age_days, description: "T: days from the first purchase to `last_day`."}
      - {name: mean_spend, description: "Mean spend on a repeat purchase, net of refunds; 0 if there is none."}
      - {name: next_purchases, description: "At an earlier cutoff, days with a purchase in the horizon after it."}
      - {name: sampled_for, description: "`fit`, `contest`, or NULL for a customer who is only forecast."}
  - name: membership_spells
    description: Unbroken paid memberships, counted by the renewals they made and whether they then ended.
  - name: purchase_fits
    description: The parameters, and in `stored_models` the fitted models as JSON.
  - name: holdout_forecasts
    description: Each forecaster's answer and the actual purchases, for each sampled customer and cutoff.
  - name: customer_forecasts
    description: The rows of `customer_value`, before they are published.
  - name: published_customer_value
    config:
      post_hook: "{{ stop_on(this) }}"
    description: The paths of this folder's Parquet files.

  - name: purchase_model_vintages
    description: A Pareto/NBD fitted every 13 weeks to what was known then, with a row for each quadrature node.
    config: &only_as_features
      enabled: "{{ (var('customer_value', none).as_features is true) | as_bool }}"
  - name: vintage_histories
    description: The samples that those models are fitted to.
    config: *only_as_features
