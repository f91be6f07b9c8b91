schema: oss-fuzz-theorems/harness/1
project: buffer
harness: units
statements:
  init:
    kind: unit-proof
    calls: [buffer_init]
    code: [buffer.c]
    unwind: 1
  append:
    kind: unit-proof
    calls: [buffer_append]
    code: [buffer.c]
    library: [any_buffer.c]
    unwind: 9
  drop_front:
    kind: unit-proof
    calls: [buffer_drop_front]
    code: [buffer.c]
    library: [any_buffer.c]
    unwind: 9
  find:
    kind: unit-proof
    calls: [buffer_find]
    code: [search.c]
    library: [any_buffer.c]
    unwind: 9
  read_u16:
    kind: unit-proof
    calls: [buffer_read_u16]
    code: [search.c]
    library: [any_buffer.c]
    stubs: [log_stub.c]
    unwind: 9
    checks: [unsigned-overflow]
    fuzz: {seconds: 1}
