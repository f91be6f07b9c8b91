statements:
  right: {kind: general}
  also_right: {kind: general}
  wrong: {kind: general}
