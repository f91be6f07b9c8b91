Lemma plus_zero : forall n, n + 0 = n.
Proof. induction n; simpl; congruence. Qed.

Ltac finish := simpl; congruence.
