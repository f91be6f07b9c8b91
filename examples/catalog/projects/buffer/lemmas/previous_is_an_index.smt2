(declare-const index Int)
(declare-const capacity Int)
(declare-const previous Int)
(assert (and (<= 0 index) (< index capacity)))
(assert (= previous (previous_index index capacity)))

(assert (not (and (<= 0 previous) (< previous capacity))))
