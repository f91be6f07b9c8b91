schema: oss-fuzz-theorems/proof/1
proves: tiny/checksum/ubsan_disagrees_at_most
bound: '0'
