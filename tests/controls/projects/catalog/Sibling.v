Axiom given : 0 = 1.

Theorem from_what_is_given : 1 = 0.
Admitted.
