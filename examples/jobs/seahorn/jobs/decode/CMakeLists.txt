sea_add_unsat_test(decode decode_harness.c EXPOSE ${HEX_ROOT}/src/hex.c OVERRIDE ../../stubs/value_of_override.c)
sea_add_fuzz(decode decode_harness.c)
configure_file(sea.yaml sea.yaml @ONLY)
