schema: oss-fuzz-theorems/proof/1
proves: bytes/checksum/misses_at_most
bound: 1/256
