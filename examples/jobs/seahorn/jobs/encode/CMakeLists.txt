sea_add_unsat_test(encode encode_harness.c ${HEX_ROOT}/src/hex.c)
sea_add_fuzz(encode encode_harness.c)
math(EXPR MAX_DIGITS "2 * ${MAX_BYTES}")
configure_file(sea.yaml sea.yaml @ONLY)
