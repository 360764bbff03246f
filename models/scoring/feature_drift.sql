{{ drift(ref('champion_models'), ref('drift_baselines'), ref('champion_drift_scores')) }}
