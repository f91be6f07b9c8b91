schema: oss-fuzz-theorems/harness/1
project: bytes
harness: run-length
rocq: Examples.bytes.run_length
statements:
  round_trip:
    kind: general
    status: open
  no_collisions:
    kind: general
    status: open
  never_longer:
    kind: general
    status: open
  always_shorter:
    kind: general
    status: open
