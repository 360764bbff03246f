version: 2

models:
  - name: all_assignments
    description: Imported campaigns and our own earlier decisions, in one shape.
  - name: campaigns
    description: One row per action and campaign, with its arm sizes and whether all of its windows have closed.
  - name: action_definitions
    description: What a model must have been fitted on to be reused for each action today.
  - name: incumbent_models
    description: The last model promoted for each action before this run.
  - name: retrain_plan
    description: >
      One row per action, with a `fit_reason` if a fit is due. If none is, all that follows in training is empty.
  - name: training_assignments
    description: The assignments to learn from, capped by household, with their weights and probabilities.
  - name: training_rows
    description: Those assignments with their outcomes.
  - name: training_actions
    description: The actions that are due, with their kind of outcome and of evidence.
  - name: reference_rows
    description: A sample of all customers at each action's last campaign, against which drift is measured.
  - name: training_spine
    description: Every customer and date that training needs features for.
  - name: training_features
    description: The feature families, replayed as of each assignment's own date.
  - name: training_set
    description: Training rows beside their features.
  - name: feature_screen
    description: A `message` for any feature that differs between randomised arms, or in a flat file gives the outcome away.
  - name: cross_fitted_rows
    description: Out-of-fold treatment probabilities and arm means.
  - name: evidence_rows
    description: Each training row's doubly robust score, unless it is trimmed for want of overlap.
  - name: gate_plan
    description: The incumbents that a challenger must beat, and the first day of the window that neither has seen.
  - name: fit_plan
    description: How each due action is fitted and evaluated.
  - name: fitting_set
    description: The untrimmed training set, marked with the part that each row plays.
  - name: drift_exemptions
    description: Features that move with the clock or the calendar, and so say nothing of drift.
  - name: drift_score_set
    description: The same without clock and calendar features.
  - name: incumbent_drift_scores
    description: Each incumbent's scores for today's sample.
  - name: incumbent_drift
    description: Drift against the models in service before this run, which can trigger a fit.
  - name: fitted_models
    description: This run's fits, as JSON, by action and purpose.
  - name: challenger_models
    description: The models that would be served, beside their plan.
