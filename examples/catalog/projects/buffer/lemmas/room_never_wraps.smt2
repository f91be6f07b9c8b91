(declare-const length Size)
(declare-const count Size)
(declare-const capacity Size)
(define-fun widened ((size Size)) (_ BitVec 65) ((_ zero_extend 1) size))
(assert (bvule length capacity))

(assert (not (= (has_room length count capacity) (bvule (bvadd (widened length) (widened count)) (widened capacity)))))
