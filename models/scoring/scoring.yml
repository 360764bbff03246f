version: 2

models:
  - name: new_models
    description: This run's rows for the registry.
  - name: model_registry
    description: Every model ever fitted. Its columns are those of the source of the same name.
  - name: champion_models
    description: The model that serves each action today.
    columns:
      - name: action_id
        description: The action.
        data_tests: [unique]
  - name: scoring_set
    description: Today's features, as the models take them.
  - name: model_scores
    description: Each champion's raw predictions for each customer.
  - name: champion_drift_scores
    description: Each champion's scores for today's sample.
  - name: feature_drift
    description: The population stability index of each action's top 30 features, and of its scores.
    columns:
      - name: action_id
        description: The action.
      - name: feature
        description: A feature, or `(uplift)` for the scores.
      - name: psi
        description: Today's customers against those at the model's last campaign.
      - name: status
        description: >
          `ok`; `alert` above `psi_warn`; `retrain` above `psi_fail`; `insufficient_data`; or `exempt` for clock and
          calendar features.
      - name: model_version
        description: The model whose bins these are.
