version: 2

models:
  - name: decisions
    description: Every decision ever published, sent or withheld. Its columns are those of the source `decision_log`.
  - name: contact_list
    description: One row per message to send today. It is replaced only when every check has passed.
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
  - name: published_tables
    description: The Parquet files written for analysts.
  - name: published_list
    description: The files of the list and of the decision log, written once every check has passed.
  - name: list_violations
    description: Messages on the published list that today's consent or suppressions forbid. Empty when all is well.
  - name: list_changes
    description: The messages that this run takes off a list that was already published today, or puts back on it.
