schema: oss-fuzz-theorems/harness/1
project: buffer
harness: lemmas
statements:
  previous_is_an_index:
    kind: smt
  next_undoes_previous:
    kind: smt
  room_never_wraps:
    kind: smt
    seconds: 20
