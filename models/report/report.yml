version: 2

models:
  - name: published_report
    description: >
      Writes `report.html` in `output_dir`. It reads only aggregates, and nothing that lies behind the audit's or the
      monitors' tests, so it is also written when they fail.
    columns:
      - {name: path, description: The file that was written.}
    config:
      post_hook: "{{ stop_on(this) }}"
  - name: check_results
    description: One row per check before publishing.
    columns:
      - {name: check_order, description: The order in which the report lists them.}
      - {name: check_name, description: The check.}
      - {name: status, description: "`passed`, `failed`, `waived`, or `not_needed` in a run that makes no list."}
      - {name: reason, description: Why it failed.}
  - name: list_by_action
    description: One row per action, with its part of the proposed list.
    columns:
      - {name: action_id, description: The action.}
      - {name: scale, description: "`probability` or `amount`: what its uplift is a change in."}
      - {name: direction, description: "1, or -1 where the outcome is bad."}
      - {name: customers, description: The customers who were weighed for it.}
      - {name: messages, description: Its messages on the list.}
      - {name: expected_cost, description: Their contact costs and expected discounts.}
  - name: uplift_histogram
    description: Customers by predicted uplift, in up to 30 equal bins an action. The end bins take in the outliers.
    columns:
      - {name: action_id, description: The action.}
      - {name: uplift_from, description: The bin's lower edge.}
      - {name: uplift_to, description: Its upper edge.}
      - {name: customers, description: Customers in it.}
  - name: incrementality_to_date
    description: One row per action, summing the months of `incrementality` in which its profit could be measured.
    columns:
      - {name: action_id, description: The action.}
      - {name: first_month, description: The first month counted.}
      - {name: n_treated, description: Customers contacted.}
      - {name: n_control, description: Customers withheld at random.}
      - {name: cost, description: Contact costs and discounts.}
      - {name: incremental_profit, description: "Profit that the contacts caused, after that cost."}
      - {name: incremental_profit_low, description: "The lower end of its 95% interval, taking months as independent."}
      - {name: incremental_profit_high, description: The upper end.}
  - name: rejection_counts
    description: Input rows that were not used, counted by table and reason, without the values that were at fault.
    columns:
      - {name: table_name, description: The input table.}
      - {name: reason, description: Why the rows were not used.}
      - {name: is_fault, description: False for guests' orders and exact repeats.}
      - {name: rows_rejected, description: How many rows.}

exposures:
  - name: contact_list_csv
    label: The contact list
    type: application
    description: "`contact_list.csv` in `output_dir`, for the system that sends. It is written only when every check passes."
    owner: {name: nextbest}
    depends_on: [ref('published_list')]
  - name: report_html
    label: The report
    type: dashboard
    description: "`report.html` in `output_dir`: one file that opens offline and names no customer."
    owner: {name: nextbest}
    depends_on: [ref('published_report')]
