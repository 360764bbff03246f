version: 2

sources:
  - name: nextbest_state
    description: >
      History: append-only tables that survive `--full-refresh`. They are created on run start from the columns below.
      The simulated retailer, flat experiments and real input each keep their own.
    schema: >-
      {{ target.schema }}_{{
        'experiment_state' if var('experiment', none)
        else 'state' if var('input_dir', none) or var('inputs', none)
        else 'demo_state'
      }}
    tables:
      - name: state_format
        description: One row, written when the state is created. docs/stored-state.md describes each format.
        columns:
          - {name: format_version, data_type: int, description: The layout of these tables and of the models' JSON.}
      - name: run_log
        description: A row when a run's rows are logged, and another once it has published. Only then do they count.
        columns:
          - {name: run_number, data_type: int, description: Rises with each day decided. A repeat of that day keeps the number.}
          - {name: run_id, data_type: string, description: "dbt's id for the run, which the output folder also holds."}
          - {name: as_of, data_type: date, description: Its reference date.}
          - {name: makes_list, data_type: boolean, description: Whether it made a list.}
          - {name: database_path, data_type: string, description: Where the database was.}
          - {name: output_folder, data_type: string, description: Where it published.}
          - {name: is_published, data_type: boolean, description: Which of the two rows this is.}
      - name: bar_log
        description: Every suppression and opt-out that an export has ever had.
        columns:
          - {name: bar_id, data_type: string, description: Names it in `bar_end_log`.}
          - {name: customer_id, data_type: string, description: The id as the export had it.}
          - {name: kind, data_type: string, description: "`suppression`, `withdrawal` of consent, `unsubscribe` or `complaint`."}
          - {name: written_channel, data_type: string, description: The channel or purpose as the export had it.}
          - {name: reason, data_type: string, description: A suppression's reason.}
          - {name: starts_at, data_type: timestamp, description: When it began.}
          - {name: ends_on, data_type: date, description: A suppression's last day; empty if it has none.}
          - {name: known_on, data_type: date, description: The day that it came on file.}
          - {name: seen_at, data_type: timestamp, description: "When a run first read it, in UTC."}
      - name: bar_end_log
        description: The rows of `bar_log` that are no longer remembered.
        columns:
          - {name: bar_id, data_type: string, description: The bar.}
          - {name: customer_id, data_type: string, description: Its customer.}
          - {name: ended_because, data_type: string, description: "`lifted` by a person, `replaced` by another end date, or `dropped` from a table of current suppressions."}
          - {name: decided_by, data_type: string, description: "A person's name, or `nextbest`."}
          - {name: reason, data_type: string, description: The person's reason.}
          - {name: as_of, data_type: date, description: The day.}
      - name: household_spellings
        description: E-mail addresses that format 1 knew only with capitals. They keep their place in or out of the holdout.
        columns:
          - {name: household_id, data_type: string, description: The household's id today.}
          - {name: drawn_as, data_type: string, description: The spelling that its holdout draw is taken from.}
      - name: model_registry
        description: Every model ever fitted, whether or not it was promoted.
        columns:
          - {name: model_version, data_type: string, description: The date of the fit and a digest of the model.}
          - {name: action_id, data_type: string, description: The action that the model scores.}
          - {name: fit_number, data_type: int, description: Rises with each run that fits anything.}
          - {name: trained_on, data_type: date, description: The reference date of that run.}
          - {name: fit_reason, data_type: string, description: Why the fit was due.}
          - {name: learner, data_type: string, description: The learner that was fitted.}
          - {name: attribution_rule, data_type: string, description: "The outcome and its window, frozen with the model."}
          - {name: definition, data_type: string, description: "A digest of that rule, the features and the learner."}
          - {name: witness, data_type: string, description: "The last campaign learnt from, and its date."}
          - {name: witness_treated, data_type: bigint, description: That campaign's treated rows.}
          - {name: witness_control, data_type: bigint, description: Its control rows.}
          - {name: closed_rows, data_type: bigint, description: Assignments whose windows had closed.}
          - {name: trained_through, data_type: date, description: The last day of assignments that it learnt from.}
          - {name: evaluated_on, data_type: string, description: "`out_of_time` or `cross_fit`."}
          - {name: verdict, data_type: string, description: The verdict at the time of the fit.}
          - {name: incumbent_version, data_type: string, description: "The healthy model that it had to beat, if any."}
          - {name: promoted, data_type: boolean, description: Whether the model went into service.}
          - {name: promotion_reason, data_type: string, description: Why it did or did not.}
          - {name: model, data_type: string, description: "JSON: one model, or one a fold, with its preprocessing."}
          - {name: run_number, data_type: int, description: "The run that wrote it; empty in format 1."}
      - name: estimate_log
        description: Every figure measured when a model was fitted. It holds no customer.
        columns:
          - {name: model_version, data_type: string, description: The model that was measured.}
          - {name: action_id, data_type: string, description: Its action.}
          - {name: metric, data_type: string, description: What was measured.}
          - {name: subject, data_type: string, description: "The candidate, feature or policy, where there are several."}
          - {name: bin, data_type: int, description: "The decile, depth or bin, where there are several."}
          - {name: label, data_type: string, description: That bin in words.}
          - {name: n_treated, data_type: bigint, description: Treated rows behind the figure.}
          - {name: n_control, data_type: bigint, description: Control rows behind it.}
          - {name: predicted, data_type: double, description: What the model predicted for those rows.}
          - {name: estimate, data_type: double, description: What was observed.}
          - {name: std_error, data_type: double, description: "Its standard error, clustered by household."}
      - name: drift_baselines
        description: The bins that each model's main features and scores were frozen in, with their counts.
        columns:
          - {name: model_version, data_type: string, description: The model.}
          - {name: action_id, data_type: string, description: Its action.}
          - {name: feature, data_type: string, description: "A feature, or `(uplift)` for the score."}
          - {name: bin, data_type: int, description: "From 0 upwards; -1 is missing, and -2 is any other value."}
          - {name: level, data_type: string, description: A text feature's value.}
          - {name: above, data_type: double, description: "A numeric bin's lower edge, which it excludes."}
          - {name: up_to, data_type: double, description: "Its upper edge, which it includes."}
          - {name: label, data_type: string, description: The bin in words.}
          - {name: n, data_type: bigint, description: Sampled customers in the bin.}
      - name: decision_log
        description: Every decision ever logged, sent or withheld. The model `decisions` has those that count.
        columns:
          - {name: decision_id, data_type: string, description: "Pass it back in `contacts`, so a send is counted once."}
          - {name: as_of, data_type: date, description: The day of the decision.}
          - {name: customer_id, data_type: string, description: "Who was chosen; empty once erased."}
          - {name: household_id, data_type: string, description: Their household on that day.}
          - {name: action_id, data_type: string, description: What was chosen.}
          - {name: channel, data_type: string, description: The action's channel on that day.}
          - {name: arm, data_type: string, description: "`treated`, `control` or `holdout`."}
          - {name: probability, data_type: double, description: "The chance of being treated, once chosen."}
          - {name: holdout_share, data_type: double, description: The part of the chance of not being treated that the holdout made.}
          - {name: selection_probability, data_type: double, description: The chance of this customer and action being chosen.}
          - {name: chosen_by, data_type: string, description: "`model`, `rule` (the average effect) or `explore` (at random)."}
          - {name: is_test, data_type: boolean, description: Whether the decision is part of an action's test cell.}
          - {name: model_version, data_type: string, description: "The action's model, if it had one."}
          - {name: uplift, data_type: double, description: That model's uplift for the customer.}
          - {name: outcome_if_control, data_type: double, description: The outcome it expected without a contact.}
          - {name: outcome_if_treated, data_type: double, description: The outcome it expected with one.}
          - {name: expected_value, data_type: double, description: The profit that the policy expected.}
          - {name: expected_cost, data_type: double, description: The contact cost plus the expected discount.}
          - {name: run_number, data_type: int, description: "The run that wrote it; empty in format 1."}
      - name: list_log
        description: What re-runs changed in a day's list. The first list of a day is its treated decisions.
        columns:
          - {name: as_of, data_type: date, description: The day.}
          - {name: revision, data_type: int, description: The version of the list that the change made; from 2 upwards.}
          - {name: decision_id, data_type: string, description: The message.}
          - {name: is_listed, data_type: boolean, description: "False if it was taken off, and true if it was put back."}
          - {name: run_number, data_type: int, description: "The run that wrote it; empty in format 1."}
      - name: household_log
        description: Every household that each customer has been seen in, so that a suppression outlives their row.
        columns:
          - {name: customer_id, data_type: string, description: The customer.}
          - {name: household_id, data_type: string, description: A household of theirs.}
      - name: policy_log
        description: The models and settings behind each day's decisions, which a guardrail can revert to.
        columns:
          - {name: as_of, data_type: date, description: The day.}
          - {name: policy_id, data_type: string, description: A digest of all its models and settings.}
          - {name: action_id, data_type: string, description: One of its actions.}
          - {name: model_version, data_type: string, description: "That action's model, if it had one."}
          - {name: budget, data_type: double, description: The setting on that day.}
          - {name: control_share, data_type: double, description: The setting on that day.}
          - {name: explore_share, data_type: double, description: The setting on that day.}
          - {name: learning_share, data_type: double, description: The setting on that day.}
          - {name: test_size, data_type: bigint, description: The setting on that day.}
          - {name: rotation, data_type: double, description: The setting on that day.}
          - {name: eligibility, data_type: string, description: "The setting on that day, as JSON."}
          - {name: salt, data_type: string, description: "The setting on that day, which must not change."}
          - {name: suppression_rows, data_type: bigint, description: The size of the suppressions table on that day.}
          - {name: run_number, data_type: int, description: "The run that wrote it; empty in format 1."}
      - name: control_log
        description: Every pause, stop, revert, pin and resume, by a person or by a monitor.
        columns:
          - {name: event_number, data_type: int, description: Rises with each event.}
          - {name: as_of, data_type: date, description: The first day to be decided after it.}
          - {name: scope, data_type: string, description: "`action`, `channel`, `policy`, `pin`, `decay` or `day`."}
          - {name: subject, data_type: string, description: "The action, channel or day, or `all`."}
          - {name: event, data_type: string, description: "`pause`, `stop`, `revert`, `pin`, `void` or `resume`."}
          - {name: version, data_type: string, description: The model that was pinned or the policy reverted to.}
          - {name: decided_by, data_type: string, description: "A person's name, or `nextbest`."}
          - {name: reason, data_type: string, description: Why.}
          - {name: run_number, data_type: int, description: "The run that wrote it, or the last before a person did; empty in format 1."}
      - name: monitor_log
        description: Every reading of drift, calibration, decay and the guardrails.
        columns:
          - {name: as_of, data_type: date, description: The day of the reading.}
          - {name: monitor, data_type: string, description: What was read.}
          - {name: subject, data_type: string, description: The action or channel.}
          - {name: n, data_type: bigint, description: "The decisions behind it; for drift, the features."}
          - {name: value, data_type: double, description: "The worst PSI, the ECE, the share of the promise kept, or the rate."}
          - {name: threshold, data_type: double, description: The level that it is judged against.}
          - {name: status, data_type: string, description: "`ok`, `insufficient_data`, or what is wrong."}
          - {name: run_number, data_type: int, description: "The run that wrote it; empty in format 1."}
      - name: month_log
        description: The measured effect of each action in each month that can no longer change.
        columns:
          - {name: action_id, data_type: string, description: The action.}
          - {name: month, data_type: date, description: The first day of the month.}
          - {name: witness, data_type: string, description: "The attribution rule, arm sizes and sales that it holds for."}
          - {name: measured_on, data_type: date, description: The reference date of the run that measured it.}
          - {name: n_treated, data_type: bigint, description: Customers contacted.}
          - {name: n_control, data_type: bigint, description: Customers withheld at random.}
          - {name: treated_outcome, data_type: double, description: The total outcome of those contacted.}
          - {name: effect, data_type: double, description: The effect of a contact on them.}
          - {name: effect_se, data_type: double, description: Its standard error.}
          - {name: run_number, data_type: int, description: "The run that wrote it; empty in format 1."}
      - name: audit_log
        description: The audit of each closed quarter. The model `compliance_audit` explains the counts.
        columns:
          - {name: quarter, data_type: date, description: The quarter's first day.}
          - {name: audited_on, data_type: date, description: The day of the audit.}
          - {name: sends, data_type: bigint, description: Sends by any system.}
          - {name: first_sent_on, data_type: date, description: The day of the first.}
          - {name: last_sent_on, data_type: date, description: The day of the last.}
          - {name: suppression_violations, data_type: bigint, description: Sends to a suppressed household.}
          - {name: suppression_doubtful, data_type: bigint, description: "The same, where the sender may not have known."}
          - {name: consent_violations, data_type: bigint, description: Sends without consent.}
          - {name: consent_doubtful, data_type: bigint, description: "The same, where the sender may not have known."}
          - {name: holdout_violations, data_type: bigint, description: Sends of our actions to the permanent holdout.}
          - {name: holdout_doubtful, data_type: bigint, description: "The same, where the sender may not have known."}
          - {name: control_violations, data_type: bigint, description: Sends of an action that was withheld.}
          - {name: run_number, data_type: int, description: "The run that wrote it; empty in format 1."}
      - name: erasure_log
        description: The customers that `nextbest erase` removed, whose rows later exports may not bring back.
        columns:
          - {name: customer_digest, data_type: string, description: "The SHA-256 of the id, in hex."}
          - {name: household_id, data_type: string, description: "Their household, for as long as it has other members."}
          - {name: erased_on, data_type: date, description: The day of the erasure.}
          - {name: loose_digest, data_type: string, description: "The same of the id without case, spaces or zeros; empty in format 1."}
      - name: inherited_suppressions
        description: Erased customers' suppressions, without the reason, which still protect those they lived with.
        columns:
          - {name: household_id, data_type: string, description: The household.}
          - {name: channel, data_type: string, description: The channel; empty for all.}
          - {name: starts_at, data_type: timestamp, description: When it began.}
          - {name: ends_on, data_type: date, description: Its last day; empty if it has none.}
          - {name: known_on, data_type: date, description: The day that it came on file.}
