statements:
  grows:
    kind: smt
  no_sum_of_cubes:
    kind: smt
    seconds: 1
  irrational_power:
    kind: smt
