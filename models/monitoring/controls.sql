select * from ({{ latest_controls(ref('all_controls')) }}) as latest
where event not in ('resume', 'void')
