schema: oss-fuzz-theorems/proof/1
refutes: bytes/run-length/always_shorter
