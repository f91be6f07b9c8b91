schema: oss-fuzz-theorems/harness/1
project: tiny
harness: number
rocq: Examples.tiny.number
builds:
  plain:
    file: number.plain
    bytes: 656
    sha256: 840102a42e384dfa7c2219d8c0dadedece70a4264fa4502692bcbffbb108b4b8
  ubsan:
    file: number.ubsan
    bytes: 696
    sha256: d9bdb5120307f86f1991b095e83da57322bb27be820d6f69c9df7ac6d972d264
statements:
  plain_halts:
    kind: halts
    builds: [plain]
    reading: budget
    exits: [0, 2]
    status: open
  ubsan_halts:
    kind: halts
    builds: [ubsan]
    reading: budget
    exits: [0, 2]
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
