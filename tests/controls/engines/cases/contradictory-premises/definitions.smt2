(define-fun allowed ((n Int)) Bool (< n n))
(define-fun next ((n Int)) Int n)
