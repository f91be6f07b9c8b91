schema: oss-fuzz-theorems/harness/1
project: bytes
harness: checksum
rocq: Examples.bytes.checksum
statements:
  misses_at_most:
    kind: bound
    status: open
