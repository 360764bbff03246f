version: 2

unit_tests:
  - name: any_opt_out_withdraws_consent_and_a_future_grant_does_not_count_yet
    model: current_consent
    given:
      - input: ref('run_settings')
        rows: [{as_of: 2024-06-01, has_consent: true}]
      - input: ref('staged_actions')
        rows: [{channel: email}]
      - input: ref('current_customers')
        rows: []
      - input: ref('opt_outs')
        format: csv
        rows: |
          customer_id,purpose,effective_at
          tie,email,2024-01-01 00:00:00
          again,email,2024-01-01 00:00:00
          this_morning,email,2024-06-01 08:00:00
          wants_nothing,,2024-02-01 00:00:00
          same_day,email,2024-01-01 00:00:00
      - input: ref('staged_consent')
        format: csv
        rows: |
          customer_id,purpose,granted,effective_at
          granted,email,true,2024-01-01 00:00:00
          tie,email,true,2024-01-01 00:00:00
          again,email,true,2024-06-01 08:00:00
          this_morning,email,true,2024-01-01 00:00:00
          wants_nothing,email,true,2024-01-01 00:00:00
          same_day,email,true,2024-01-01 09:00:00
          tomorrow,email,true,2024-06-02 00:00:00
    expect:
      rows: [{customer_id: granted}, {customer_id: again}]
