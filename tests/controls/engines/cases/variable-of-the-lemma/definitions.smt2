(define-fun allowed ((n Int)) Bool true)
(define-fun next ((n Int)) Int (+ number 1))
