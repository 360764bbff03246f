{{ rule_is_kept('consent') }}
