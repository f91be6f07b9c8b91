sea_add_unsat_test(checksum checksum_harness.c ${HEX_ROOT}/src/checksum.c)
sea_add_fuzz(checksum checksum_harness.c)
