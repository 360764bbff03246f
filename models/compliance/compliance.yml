version: 2

models:
  - name: household_history
    description: The household that each customer belonged to, from one day to another.
  - name: audited_sends
    description: Every system's sends, each once, with the customer's household on that day.
  - name: send_violations
    description: >
      One row per send and rule that it broke, over all of `contacts`. It is worked out from today's input whenever it
      is queried, so it includes the open quarter.
    columns:
      - name: violation
        description: "`suppression`, `consent`, `holdout` or `control`."
      - name: quarter
        description: The first day of the send's quarter.
      - name: customer_id
        description: Who was contacted.
      - name: household_id
        description: Their household on that day; empty if it is not known.
      - name: channel
        description: The send's channel.
      - name: action_id
        description: Its action, if the export names one.
      - name: decision_id
        description: Its decision, if the export names one.
      - name: sent_at
        description: When it was sent.
      - name: is_doubtful
        description: The data do not show that the sender could have known before that day began.
  - name: quarters_to_audit
    description: The closed quarters that have sends and no audit.
  - name: new_audits
    description: The audit of those quarters. On most days it is empty.
  - name: compliance_audit
    description: One row per closed quarter with any send, as it was first audited.
    columns:
      - name: quarter
        description: The quarter's first day.
        data_tests: [unique]
      - name: audited_on
        description: The reference date of the run that audited it.
      - name: sends
        description: Distinct sends in `contacts`, by any system.
      - name: first_sent_on
        description: The day of the first.
      - name: last_sent_on
        description: The day of the last. If it is well before the quarter's end, the feed may have stopped.
      - name: suppression_violations
        description: Sends to a household whose suppression was on file before that day; empty if the table is waived and none is found.
      - name: suppression_doubtful
        description: Sends under a suppression that is undated, came on file on that day or later, or may have been another household's.
      - name: consent_violations
        description: Sends without consent to their channel, or after an opt-out; empty if the table is waived and none is found.
      - name: consent_doubtful
        description: Sends after a withdrawal that came on file on that day or later, or before a record that opens with one.
      - name: holdout_violations
        description: Sends of our actions to the permanent holdout.
      - name: holdout_doubtful
        description: The same, where the customer's move into that household came on file on that day or later.
      - name: control_violations
        description: Sends of an action to a household that it was withheld from, while the window was open.
      - name: message
        description: The violations in words, for the quarters that were audited last.
  - name: list_revisions
    description: One row per message and version of a day's list. Its other columns are those of `contact_list`.
    columns:
      - name: revision
        description: 1 for the day's first list, and one more for each re-run that changed it.
      - name: is_latest
        description: Whether this is the day's last version.
  - name: past_lists
    description: Every day's list as it was last published, with the columns of `contact_list`. Erased customers have no ids.
  - name: recorded_findings
    description: Logs the run's readings, settled months and audits, once it has published.
  - name: published_logs
    description: The Parquet files of the logs that analysts read.
    config:
      post_hook: "{{ stop_on(this) }}"
