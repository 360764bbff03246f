version: 2

models:
  - name: repeated_keys
    description: Hashes of the keys that occur more than once in an input.
  - name: erased_keys
    description: Hashes of the erased customers' ids that an input still holds.
  - name: rejected_rows
    description: One row per input row that is not used.
    columns:
      - name: table_name
        description: The input table.
      - name: reason
        description: Why the row is not used.
      - name: origin
        description: The file or relation that it came from.
      - name: row_location
        description: Its line or row there; empty for a warehouse relation.
      - name: amount
        description: An order row's amount, so that revenue reconciles.
      - name: is_fault
        description: False for guests, exact repeats, erased customers and ignored words, which are expected.
  - name: input_summary
    description: One row per input that was provided. The run stops if any has a `message`.
    columns:
      - name: table_name
        description: The input table.
        data_tests: [unique]
      - name: origin
        description: The file or relation.
      - name: rows_in
        description: Rows read.
      - name: rows_kept
        description: Rows used.
      - name: rows_rejected
        description: Rows not used, for any reason.
      - name: guest_rows
        description: Order rows without a customer.
      - name: faulty_rows
        description: Rejected rows that are neither guests nor exact repeats.
      - name: message
        description: Set when too many rows are faulty.
  - name: staged_orders
    description: One row per order line or refund of a known customer. `is_visit` marks each order's first line.
  - name: staged_customers
    description: One row per version of a customer, from the customers table, a flat experiment or else the orders.
  - name: staged_actions
    description: One row per action, with defaults filled in and its attribution rule spelt out.
    columns:
      - name: action_id
        description: The action.
        data_tests: [unique]
  - name: staged_assignments
    description: One row per customer in a campaign. A flat experiment's control rows appear once for each action.
  - name: staged_experiment
    description: The rows of a flat experiment.
  - name: staged_conversions
    description: Outcomes that are recorded against an action.
  - name: staged_consent
    description: Every grant and withdrawal of consent.
  - name: staged_suppressions
    description: Every suppression, ended or not.
  - name: staged_contacts
    description: What any system sent.
  - name: staged_channels
    description: Each channel's limits.
  - name: staged_capacity
    description: Bookings available to one run, by resource and site.
  - name: staged_stock
    description: Units in stock, by action and site.
  - name: staged_vehicles
    description: One row per state of a car, from the day on which it took effect.
  - name: staged_workshop_jobs
    description: Services, MOT results and parts fitted.
  - name: staged_bikes
    description: One row per bike.
  - name: staged_memberships
    description: One row per membership term.
  - name: staged_events
    description: Opens, clicks, sessions, benefit use, unsubscribes and complaints.
  - name: staged_bookings
    description: Workshop bookings.
  - name: staged_sites
    description: Each site's catchment.
  - name: staged_local_conditions
    description: Weather and fuel prices, by site and day.
  - name: staged_school_holidays
    description: School holidays, for one site or for all.
  - name: current_customers
    description: One row per customer, with today's household and site. `in_audience` marks those who are scored.
  - name: orders_feed
    description: One row with the span of the known orders, and the day until which their absence can be believed.
  - name: audience
    description: The customers who are scored, with their household and site.
  - name: recent_contacts
    description: Every system's recent sends and every recent decision, sent or withheld, each counted once.
  - name: event_words
    description: Each word in `events`, with the event that it means, if any.
  - name: purposes
    description: The channels, and the other purposes of consent, that a bar can be limited to.
  - name: unused_inputs
    description: Every file, column and word of the input that is not used.
    columns:
      - {name: origin, description: "The folder, the file or the table's column that it is in."}
      - {name: kind, description: "`file`, `column` or `word`."}
      - {name: name, description: What it is called there.}
      - {name: could_be, description: "What it may be, such as `an opt-out`. If set, it stops the list."}
      - {name: way_out, description: How to map or dismiss it.}
