version: 2

models:
  - name: earlier_controls
    description: The last word on each action, channel and the policy, before this run.
  - name: guardrails
    description: Unsubscribe and complaint rates by channel, and contacts per customer per week.
  - name: weekly_look
    description: One row if calibration and decay are due to be looked at.
  - name: recent_outcomes
    description: Decisions whose windows closed in the last twelve weeks, with their outcomes.
  - name: calibration_drift
    description: Each action's calibration over the last four weeks of closed windows.
  - name: uplift_decay
    description: Each action's Qini and lift, as shares of what its model promised at launch.
  - name: new_controls
    description: The reverts, stops and pauses that today's readings call for.
  - name: control_log
    description: Every pause, stop, revert, pin and resume. Its columns are those of the source of the same name.
  - name: controls
    description: Those that are in force.
  - name: reverted_policy
    description: The models and settings that a guardrail has reverted to, if it has.
  - name: policy_settings
    description: The settings that decide today's list, which differ from the given ones after a revert.
  - name: all_controls
    description: "`control_log` with this run's interventions, which are logged only if it publishes."
