schema: oss-fuzz-theorems/counterexample/1
statement: tiny/number/ubsan_halts
input: input.bin
disclosure: public
observed:
  build: ubsan
  exit: 132
  signal: SIGILL
control:
  input: control.bin
  exit: 0
note: The input is 2 to the power of 31, which overflows an int, and UBSan traps. The control is one less.
