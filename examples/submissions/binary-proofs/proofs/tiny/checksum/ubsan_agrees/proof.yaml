schema: oss-fuzz-theorems/proof/1
proves: tiny/checksum/ubsan_agrees
