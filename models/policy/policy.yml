version: 2

models:
  - name: current_consent
    description: The purposes that each customer consents to now.
  - name: suppressed_households
    description: Households with a suppression in force, for one channel or, where that is empty, for all.
  - name: household_exclusions
    description: The rules that hold a whole household back from an action.
  - name: untested_baselines
    description: For actions without a model, the outcome of customers who were left alone.
  - name: action_policies
    description: One row per action, with whether it is sent by its model, by its average effect or only as a test.
  - name: todays_policy
    description: Today's rows for the policy log.
  - name: candidates
    description: One row per customer and action, with its value to the policy and every rule that excludes it.
    columns:
      - name: customer_id
        description: The customer.
      - name: household_id
        description: Their household.
      - name: site_id
        description: Their home site, or else that of their last order.
      - name: action_id
        description: The action.
      - name: expected_cost
        description: The contact cost plus the expected discount.
      - name: expected_bookings
        description: The chance of a booking if contacted, which is what uses capacity.
      - name: as_of
        description: The reference date.
      - name: channel
        description: The action's channel.
      - name: resource
        description: The capacity that the action draws on.
      - name: expected_value
        description: >
          Expected profit, from the model's uplift or the average effect as the verdict allows; empty if untested.
      - name: rank
        description: The action's place among this customer's, by expected value, before any rule.
      - name: excluded_because
        description: >
          Every rule that excludes it, separated by commas. Empty for one that is eligible, even if it lost to a limit.
  - name: limits
    description: The budget, each channel's sends and each capacity, numbered.
  - name: household_draws
    description: Each household's salted draws, for the permanent holdout and for today.
  - name: random_quotas
    description: Each action's open places in its test cell, and today's rate of exploration.
  - name: options
    description: Eligible candidates, with their chance of a random pick and the limits that they draw on.
  - name: random_draws
    description: The options that today's draws fell on.
  - name: random_rates
    description: Each option's chance of being drawn, and the share of such draws that fit the limits.
  - name: random_picks
    description: The drawn options that fit.
  - name: open_limits
    description: What the random picks leave of each limit.
  - name: allocation_options
    description: The options that are worth money, with each household's arm.
  - name: new_decisions
    description: What today's decisions would be, with their probabilities.
  - name: todays_decisions
    description: Today's decisions as logged or, if there are none yet, the new ones.
  - name: proposed_list
    description: Today's treated decisions that every rule and limit still allows.
  - name: publish_checks
    description: One row per reason why the list cannot be published. Empty when it can.
  - name: publish_audit
    description: The same rows, between dbt's tests and whatever publishes a list.
  - name: limit_use
    description: One row per limit, with what the list uses of it.
    columns:
      - name: kind
        description: "`budget`, `max_sends` or `capacity`."
      - name: channel
        description: The channel, for `max_sends`.
      - name: resource
        description: The resource, for `capacity`.
      - name: site_id
        description: The site, if the capacity is one site's.
      - name: allowed
        description: The limit.
      - name: used
        description: What the list is expected to use.
      - name: shadow_price
        description: The profit that one more unit would be expected to earn.
  - name: allocation_summary
    description: One row on today's list, and on how near it is to the best possible.
    columns:
      - name: messages
        description: Messages on the list, including random ones.
      - name: expected_cost
        description: Their contact costs and expected discounts.
      - name: expected_value
        description: Their predicted profit, leaving out untested actions.
      - name: allocated_value
        description: The predicted profit of the messages that were chosen for their value.
      - name: dual_bound
        description: What no choice of those within the limits could exceed.
      - name: gap_to_bound
        description: The share of that bound that was not reached.
      - name: rotation_cost
        description: The value given up to rotate near-ties.
  - name: exclusion_funnel
    description: Where each action's customers went. `customers` adds up to the audience for each action.
    columns:
      - name: action_id
        description: The action.
      - name: step_order
        description: Sorts the steps.
      - name: step
        description: A rule, or `not_worth_sending`, `not_chosen`, `holdout`, `control`, `withdrawn` or `sent`.
      - name: customers
        description: Those for whom this was the first step to apply.
      - name: customers_affected
        description: Those to whom it applies, whatever else does.
  - name: test_power
    description: What the test of each action without a shown effect can detect.
    columns:
      - name: action_id
        description: The action.
      - name: verdict
        description: Its verdict so far.
      - name: test_size
        description: The most households that its test cell takes.
      - name: enrolled
        description: Households in the cell, half of them withheld.
      - name: read_out_on
        description: The day on which the last of their windows closes.
      - name: detectable_effect
        description: The effect that this many would detect with 80% power at the 5% level.
      - name: break_even_effect
        description: The effect at which the action pays for itself.
      - name: households_to_break_even
        description: The test size that would detect that effect.
  - name: protected_groups
    description: Each customer's group for each protected attribute, and whether they are on today's list.
  - name: fairness_audit
    description: Today's contact rate in each protected group of ten or more customers.
    columns:
      - name: attribute
        description: A protected column of the customers table.
      - name: protected_group
        description: One of its values; ages are in decades.
      - name: customers
        description: Customers in the group.
      - name: eligible_rate
        description: The share that the rules allow some action.
      - name: contact_rate
        description: The share on the list.
      - name: contact_rate_low
        description: The lower end of its 95% interval.
      - name: contact_rate_high
        description: The upper end.
      - name: ratio_to_highest
        description: That rate over the highest of any group of a hundred or more.
      - name: is_left_out
        description: Whether the whole interval is under four fifths of that highest rate.
  - name: unmatched_names
    description: Channels, resources, categories and action ids that are used in one table and missing from another.
  - name: input_checks
    description: Reasons why today's inputs or settings cannot be published from.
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
  - name: list_violations
    description: Messages on the proposed list that a suppression or consent forbids, worked out from the inputs. Empty when all is well.
