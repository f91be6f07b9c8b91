statements:
  increments:
    kind: unit-proof
    calls: [increment]
    code: [code.c]
    library: [helpers.c]
    stubs: [stubs.c]
    unwind: 6
    fuzz: {runs: 1000}
  assumes_falsehood:
    kind: unit-proof
    calls: [increment]
    code: [code.c]
    unwind: 1
    fuzz: {runs: 1000}
  does_not_build:
    kind: unit-proof
    calls: [increment]
    code: [code.c]
    unwind: 1
  inputs:
    kind: unit-proof
    calls: [increment]
    code: [code.c]
    stubs: [stub_of_getenv.c]
    unwind: 1
    fuzz: {runs: 1000}
  defined_twice:
    kind: unit-proof
    calls: [increment]
    code: [code.c]
    library: [helpers.c]
    unwind: 1
  strictly:
    kind: unit-proof
    calls: [increment]
    code: [code.c, more/step.c]
    unwind: 1
    checks: [conversion, memory-leak]
    fuzz: {runs: 1000}
  fuzzes_too_long:
    kind: unit-proof
    calls: [increment]
    code: [code.c]
    unwind: 1
    fuzz: {seconds: 86400}
