schema: oss-fuzz-theorems/proof/1
proves: tiny/number/ubsan_disagrees_at_most
bound: 1/5
