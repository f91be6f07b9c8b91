; A place's neighbours in a ring of `capacity` places: (previous_index index capacity).
(declare-fun previous_index (Int Int) Int)
(declare-fun next_index (Int Int) Int)

; Whether `count` more bytes fit: (has_room length count capacity).
(define-sort Size () (_ BitVec 64))
(declare-fun has_room (Size Size Size) Bool)
