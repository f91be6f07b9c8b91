; False, but the least solution has sixteen digits.
(declare-const x Int)
(declare-const y Int)
(declare-const z Int)
(assert (not (distinct (+ (* x x x) (* y y y) (* z z z)) (next 32))))
