schema: oss-fuzz-theorems/proof/1
proves: tiny/checksum/plain_halts
