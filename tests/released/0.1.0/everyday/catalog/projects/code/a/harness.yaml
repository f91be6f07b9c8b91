statements:
  grows: {kind: smt}
