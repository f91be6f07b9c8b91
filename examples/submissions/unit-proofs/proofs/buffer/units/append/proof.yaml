schema: oss-fuzz-theorems/proof/1
proves: buffer/units/append
