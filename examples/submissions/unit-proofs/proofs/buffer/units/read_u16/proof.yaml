schema: oss-fuzz-theorems/proof/1
proves: buffer/units/read_u16
