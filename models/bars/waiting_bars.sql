{{ waiting_rows('bar_log', ref('bars')) }}
