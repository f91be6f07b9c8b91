(define-fun previous_index ((index Int) (capacity Int)) Int
  (ite (= index 0) (- capacity 1) (- index 1)))

(define-fun next_index ((index Int) (capacity Int)) Int
  (ite (= (+ index 1) capacity) 0 (+ index 1)))

(define-fun has_room ((length Size) (count Size) (capacity Size)) Bool
  (bvule count (bvsub capacity length)))
