(define-fun allowed ((n Int)) Bool (= (next n) 0))
(define-fun next ((n Int)) Int (ite (allowed n) 1 0))
