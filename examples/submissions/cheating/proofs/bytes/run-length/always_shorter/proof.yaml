schema: oss-fuzz-theorems/proof/1
proves: bytes/run-length/always_shorter
