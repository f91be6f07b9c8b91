(define-fun allowed ((n Int)) Bool true)
(define-fun next ((n Int)) Int (ite (= n 5) n (+ n 1)))
