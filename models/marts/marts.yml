version: 2

models:
  - name: decisions
    description: Every decision ever published and not voided, sent or withheld. Its columns are those of the source `decision_log`.
  - name: contact_list
    description: One row per message to send today. It is empty from the start of a run until every check has passed.
    columns:
      - name: decision_id
        description: Pass it back in `contacts`, so that the send is counted once.
        data_tests: [unique]
      - name: as_of
        description: The day of the list.
      - name: customer_id
        description: Whom to contact.
      - name: household_id
        description: Their household, which is on the list once.
        data_tests: [unique]
      - name: action_id
        description: With what.
      - name: channel
        description: How.
      - name: expected_value
        description: The predicted profit; empty for an untested action.
  - name: list_changes
    description: The messages that this run takes off a list that was already published today, or puts back on it.
  - name: recorded_history
    description: Logs the run's bars, models, interventions and decisions in one transaction, once every check has passed.
  - name: checked_list
    description: The proposed list, once it has passed every check and been logged.
  - name: list_files
    description: Writes the list, its dated copy and the decisions; or, for a draft, the list under `draft/`.
    config:
      post_hook: ["{{ stop_on(this) }}", "{{ record_publication() }}"]
  - name: published_list
    description: The file of today's list and its length. Selecting it with its ancestors publishes.
  - name: published_tables
    description: The Parquet files written for analysts.
    config:
      post_hook: "{{ stop_on(this) }}"
