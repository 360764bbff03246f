version: 2

models:
  - name: given_vars
    description: The vars that are set and the relations that they name, as JSON for Python.
  - name: checked_settings
    description: The settings, validated and with their defaults; or a `message` that says what is wrong with them.
  - name: resolved_inputs
    description: Where each input table comes from and how to read it; or a `message` that lists every problem.
  - name: input_manifest
    description: >
      One row per input table, with the typed query that reads it. The run stops here on a bad setting or input.
  - name: run_settings
    description: >
      One row of settings for SQL to join, including the reference date `as_of` and whether this run makes a list.
  - name: output_claim
    description: >
      One row that says whether this history owns the output folder. A run that publishes takes the old list away here,
      before anything else can go wrong.
    config:
      post_hook: ["{{ record_publication() }}", "{{ follow_cleared_files() }}"]
  - name: this_run
    description: This run's row for `run_log`.
  - name: sent_messages
    description: What earlier runs sent, for the simulated retailer's customers to answer.
