version: 2

models:
  - name: held_out_set
    description: The rows on which models are judged, which are the latest third or, without dates, every row by fold.
  - name: held_out_scores
    description: Predictions for those rows, from models that never saw them.
  - name: ranked_rows
    description: Those predictions beside what happened, ranked within each candidate.
  - name: effect_estimates
    description: Average and placebo effects, arm means and overlap, over all closed windows.
  - name: ranking_estimates
    description: Qini, AUUC, lift by decile, gain curves and reliability, on held-out rows.
  - name: leaderboard_estimates
    description: Each candidate against the served model, on the same rows.
  - name: feature_lift_estimates
    description: Observed lift by bins of a feature, or of a pair.
  - name: balance_estimates
    description: For observational actions, how far the arms differ before and after weighting.
  - name: model_descriptions
    description: Feature importance, blend weights and Rosenbaum bounds.
  - name: gate_set
    description: The rows that neither challenger nor incumbent has seen.
  - name: gate_scores
    description: Both models' predictions for those rows.
  - name: gate_estimates
    description: The challenger's advantage on each of the four measures.
  - name: promotion_gate
    description: Whether each challenger is promoted, and why.
  - name: new_estimates
    description: This run's rows for the estimate log.
  - name: estimate_log
    description: Every figure measured at every fit. Its columns are those of the source of the same name.
  - name: model_evidence
    description: One row per model ever fitted, with its main figures, its checks and its verdict.
  - name: policy_choices
    description: Held-out rows with every action that they could have been sent.
  - name: policy_estimates
    description: What each policy would have earned on those rows.
  - name: reference_set
    description: The features of the reference sample.
  - name: reference_score_set
    description: The same without clock and calendar features.
  - name: reference_scores
    description: Each challenger's scores for the reference sample.
  - name: new_baselines
    description: Bins of each challenger's top 30 features and of its scores.
  - name: drift_baselines
    description: Every model's bins. Its columns are those of the source of the same name.
