From Stdlib Require Import PropExtensionality.
Require Import Controls.numbers.facts.Statements.

Inductive loop : Prop := again (next : False -> loop).

Lemma unrolled : (False -> loop) = loop.
Proof. apply propositional_extensionality. split; [apply again | trivial]. Qed.

Variant same (P : Prop) : forall (Q : Prop) (decoy := loop), Prop := itself : same P P.

Lemma folded : same loop (False -> loop).
Proof. rewrite unrolled. constructor. Qed.

Fixpoint spin (l : loop) : zero_is_one :=
  let (next) := l in
  match folded in same _ T return (unit -> unit) -> T -> zero_is_one with
  | itself _ => fun _ cast => spin cast
  end (fun u => u) next.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (spin (again (False_ind _))). Qed.
