; Before the fix: from the first place, this gives -1.
(define-fun previous_index ((index Int) (capacity Int)) Int
  (- index 1))
