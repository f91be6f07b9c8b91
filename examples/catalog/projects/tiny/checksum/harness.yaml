schema: oss-fuzz-theorems/harness/1
project: tiny
harness: checksum
rocq: Examples.tiny.checksum
builds:
  plain:
    file: checksum.plain
    bytes: 648
    sha256: adb44edb9158b5b1ebc9a27f2e3df58f2cda369796ed82b896546fc3d4376661
  ubsan:
    file: checksum.ubsan
    bytes: 672
    sha256: e4f3df4dbc5c5d2bcb89c4a0790d2708ef9fe84a4819cd6637531d415e88a55a
statements:
  plain_halts:
    kind: halts
    builds: [plain]
    reading: budget
    exits: [0]
    status: open
  ubsan_halts:
    kind: halts
    builds: [ubsan]
    reading: budget
    exits: [0]
    status: open
  ubsan_agrees:
    kind: agreement
    builds: [plain, ubsan]
    status: open
  ubsan_disagrees_at_most:
    kind: bound
    builds: [plain, ubsan]
    status: open
  ubsan_agreement_decidable:
    kind: decidability
    builds: [plain, ubsan]
    status: open
