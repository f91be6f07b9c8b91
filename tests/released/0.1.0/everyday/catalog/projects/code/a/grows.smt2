(declare-const number Int)
(assert (not (> (next number) number)))
