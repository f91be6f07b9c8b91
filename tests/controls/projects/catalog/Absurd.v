From Course Require Import Base.

Theorem false_of_the_base : twice 1 = 1.
Admitted.

Theorem absurd : 0 = 1.
Admitted.
