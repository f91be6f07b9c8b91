(define-fun allowed ((n Int)) Bool true)
(define-fun-rec next ((n Int)) Int (+ (next n) 1))
