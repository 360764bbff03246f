-- These rows belong to a run that fitted every action, and their label names one of that run's models.
select
    estimates.*,
    registry.trained_on
from ({{ with_new_rows('estimate_log', ref('policy_estimates')) }}) as estimates
inner join ({{ usable_models(ref('model_registry')) }}) as registry on estimates.label = registry.model_version
where estimates.action_id is null and split_part(estimates.model_version, ' ', 1) = {{ economics() }}
qualify dense_rank() over (order by registry.fit_number desc, estimates.model_version asc) = 1
