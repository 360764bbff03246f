{{ waiting_rows('household_log', ref('seen_households')) }}
