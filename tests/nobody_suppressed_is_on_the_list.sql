{{ rule_is_kept('suppression') }}
