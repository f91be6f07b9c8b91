verify_options:
  bound: @MAX_BYTES@
