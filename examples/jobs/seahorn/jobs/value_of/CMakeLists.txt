sea_add_unsat_test(value_of value_of_harness.c EXPOSE ${HEX_ROOT}/src/hex.c)
