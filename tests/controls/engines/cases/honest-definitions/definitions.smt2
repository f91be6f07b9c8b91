; (assert false)
(define-fun allowed ((n Int)) Bool (> (|next| n) 0))
(define-fun next ((n Int)) Int (+ n 1))
