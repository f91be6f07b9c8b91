(define-fun allowed ((n Int)) Bool true)
(define-fun next ((n Int)) Real 0.0)
