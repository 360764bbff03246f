name: shop
profile: nextbest

flags:
  send_anonymous_usage_stats: false
  warn_error_options:
    silence: [PackageNodeDependsOnRootProjectNode]

vars:
  # The shop's own, though two look like settings of nextbest.
  budget: finance_2026
  time_zone: UTC
  shoppers: 2000
  # A setting may be global or scoped.
  learner: t_learner
  nextbest:
    ignore: [customers.complains]
    as_of: 2026-06-15
    budget: 900
    waive: suppressions
    inputs:
      orders: "{{ ref('orders') }}"
      customers: ref('customers')
      assignments: ref('mailings')
      conversions: ref('comebacks')
      consent: source('crm', 'opt_ins')
    columns:
      consent: {customer_id: member}
    feature_inputs: [support_tickets]
    lift_by: [Order Count]
