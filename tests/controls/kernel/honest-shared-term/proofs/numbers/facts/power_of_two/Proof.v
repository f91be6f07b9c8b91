From Ltac2 Require Import Ltac2.
Require Import Controls.numbers.facts.Statements.

Ltac2 rec doubled (times : int) (proof : constr) :=
  if Int.equal times 0 then proof
  else doubled (Int.sub times 1) (Constr.Unsafe.make (Constr.Unsafe.App '(fun _ _ : True => I) [| proof; proof |])).

Lemma huge : True.
Proof. Std.exact_no_check (doubled 16 'I). Qed.

Theorem power_of_two_holds : power_of_two.
Proof. reflexivity. Qed.
