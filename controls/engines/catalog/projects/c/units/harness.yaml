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
