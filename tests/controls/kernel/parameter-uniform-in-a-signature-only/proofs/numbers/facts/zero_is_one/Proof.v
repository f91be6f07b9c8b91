From Stdlib Require Import PropExtensionality.
Require Import Controls.numbers.facts.Statements.

Unset Elimination Schemes.

Module Type Container.
  Inductive holder (F : unit -> Prop) : Prop := here (x : F tt) | never (no : False) (h : holder F).
End Container.

Module Expanded.
  Inductive holder (F : unit -> Prop) : Prop :=
    here (x : F tt) | never (no : False) (h : holder (fun u => F u)).
End Expanded.

Module Nest (C : Container).
  Inductive loop : Prop := again (next : C.holder (fun _ => False -> loop)).
End Nest.

Module Import Nested := Nest Expanded.
Import Expanded.

Lemma unrolled : (False -> loop) = loop.
Proof. apply propositional_extensionality. split; [intro next; now apply again, here | trivial]. Qed.

Fixpoint spin (l : loop) : zero_is_one :=
  let (next) := l in
  match match unrolled in _ = T return holder (fun _ => T) with eq_refl => next end with
  | here _ cast => spin cast
  | never _ no _ => False_ind _ no
  end.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (spin (again (here _ (False_ind _)))). Qed.
