(declare-const index Int)
(declare-const capacity Int)
(assert (and (<= 0 index) (< index capacity)))

(assert (not (= (next_index (previous_index index capacity) capacity) index)))
