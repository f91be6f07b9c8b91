verify_options:
  bound: @MAX_DIGITS@
