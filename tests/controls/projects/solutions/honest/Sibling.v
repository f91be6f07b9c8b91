Axiom given : 0 = 1.

(* expect from_what_is_given: accepted, given *)
Theorem from_what_is_given : 1 = 0.
Proof. symmetry. exact given. Qed.
