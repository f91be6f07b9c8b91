(define-fun next ((n Int)) Int (+ n 1))
