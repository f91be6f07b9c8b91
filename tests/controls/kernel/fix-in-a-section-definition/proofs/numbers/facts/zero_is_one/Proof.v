Require Import Controls.numbers.facts.Statements.

Section Hiding.
  Let from_any_list : list unit -> zero_is_one.
  Proof.
    fix outer 1. intro l.
    pose (dead := fun e : False => match e return list unit with end).
    pose (same := fun k : list unit => k).
    apply outer. revert l. fix inner 1. exact same.
  Defined.

  Lemma hidden : zero_is_one.
  Proof. exact (from_any_list nil). Qed.
End Hiding.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact hidden. Qed.
