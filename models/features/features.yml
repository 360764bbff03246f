version: 2

models:
  - name: feature_spine
    description: The customers to score, with the reference date. Any model that selects from it is a feature family.
  - name: features_rfm
    description: Recency, frequency and spend, net of refunds, and the share of orders placed online.
  - name: features_basket
    description: What was bought in the last year, with columns for each category that an action is judged on.
  - name: features_vehicle
    description: >
      Cars, services and parts; and MOT dates and failures for customers who have given `vehicle_data` consent.
  - name: features_cycling
    description: Bikes owned, time since their last service, and the season.
  - name: features_membership
    description: Tier, tenure, benefit use and the renewal window.
  - name: features_engagement
    description: Decayed opens and clicks, app and web visits, recent contacts and open bookings.
  - name: features_exogenous
    description: Weather, fuel price, school holidays and catchment, at the site of the last order.
  - name: features_attributes
    description: The `static_features` of the customers table, or a flat experiment's features.
  - name: feature_values
    description: Every family's columns for every customer, including those that are empty for this retailer.
  - name: feature_catalog
    description: One row per feature, with its family and kind, and a `message` if it is a protected attribute.
  - name: customer_features
    description: >
      One row per customer, with every feature that has a value. Only what was known before `as_of` began counts.
      docs/features.md describes the columns that optional tables add.
    columns:
      - name: customer_id
        description: The customer.
        data_tests: [unique]
      - name: as_of
        description: The reference date.
      - name: days_since_last_order
        description: Days since the last order that was not a refund; empty without one.
      - name: order_count
        description: Orders over all history. Lines of one order count once, and refunds never.
      - name: total_spend
        description: Spend over all history, net of the refunds known so far.
      - name: average_order_value
        description: Total spend divided by the number of orders.
  - name: leakage_assignments
    description: Who was in each past campaign, imported or our own. The leakage test takes dates and customers from it.
  - name: leakage_cutoffs
    description: The past dates at which the leakage test cuts the data.
  - name: leakage_sample
    description: The customers on whom it runs, each paired with another for scrambling.
  - name: leakage_checks
    description: >
      Each family replayed one date at a time, with the future deleted, scrambled or left alone. A `message` names the
      features that changed, or the table that kept the family from being tested.
  - name: revenue_reconciliation
    description: One row with the revenue that was read, kept, rejected and found in the features.
  - name: drift_sample
    description: Today's features for 10,000 customers.
  - name: features_lifetime
    description: "The features `p_alive` and `expected_purchases`, from the newest model fitted before each date."
    config:
      enabled: "{{ (var('customer_value', none).as_features is true) | as_bool }}"
