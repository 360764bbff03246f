version: 2

models:
  - name: bars
    description: >
      Every suppression and opt-out that counts: those in today's export, and those remembered from earlier ones.
      `ended_because` marks those that today's export ends.
  - name: seen_households
    description: Every household that each customer has been seen in. `is_rejected` marks one on a row that today's export has wrong.
  - name: known_households
    description: Each customer's household today or, if they have none, those that they were seen in.
  - name: barred_ids
    description: Each id on a bar, with the customers whose ids differ from it only by case, spaces, leading zeros or `.0`.
  - name: erased_suppressions
    description: The suppressions that households have from an erased member.
  - name: suppressions_on_file
    description: Every suppression, ended or not. `nextbest erase` hands a customer's to their household from here.
  - name: opt_outs
    description: >
      Every withdrawal of consent, unsubscribe and complaint event, for one purpose or, where that is empty, for every
      channel. The list, the guardrails and the audit all read it.
  - name: unmatched_ids
    description: How many ids of each table of bars match no customer, or match one only when written another way.
  - name: missing_bars
    description: Suppressions and opt-outs that today's export has lost. They still hold.
    columns:
      - {name: customer_id, description: The id as the export had it.}
      - {name: kind, description: "`suppression`, `withdrawal` of consent, `unsubscribe` or `complaint`."}
      - {name: channel, description: The channel or purpose; empty for all.}
      - {name: reason, description: A suppression's reason.}
      - {name: starts_at, description: When it began.}
      - {name: ends_on, description: A suppression's last day; empty if it has none.}
  - name: ended_bars
    description: The bars that today's export ends, as rows for `bar_end_log`.
  - name: waiting_bars
    description: Bars that were not yet in `bar_log` when the last run read them, kept in case that run was blocked.
  - name: waiting_households
    description: The same for `household_log`.
