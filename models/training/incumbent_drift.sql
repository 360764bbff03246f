{{ drift(ref('incumbent_models'), source('nextbest_state', 'drift_baselines'), ref('incumbent_drift_scores')) }}
