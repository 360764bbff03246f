name: nextbest
version: "0.1.0"
profile: nextbest
require-dbt-version: [">=1.11.0", "<1.12.0"]

flags:
  send_anonymous_usage_stats: false

# Settings are dbt vars: docs/settings.md lists them. With none set, the project runs on a simulated retailer.

on-run-start:
  - "{{ nextbest.limit_threads() }}"
  - "{{ nextbest.refuse_partial_runs() }}"
  - "{{ nextbest.open_state() }}"
on-run-end:
  - "{{ nextbest.print_summary(results) }}"

models:
  nextbest:
    +materialized: replaced_table
    staging:
      +materialized: replaced_view

seeds:
  nextbest:
    +schema: nextbest_seeds
