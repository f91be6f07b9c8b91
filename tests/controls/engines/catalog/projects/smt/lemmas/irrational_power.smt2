; Z3 has no way to decide this, and says so.
(declare-const x Real)
(assert (not (distinct (^ 2.0 x) (to_real (next 2)))))
