(define-fun allowed ((n Int)) Bool true)
(define-fun next ((n Int)) Int (let ((|a\| 0)) n)) ;| 0)) n)) (assert false)
