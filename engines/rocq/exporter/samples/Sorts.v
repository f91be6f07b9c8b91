(** Global sorts, sorts of sections and elimination constraints, which Coq 8.20 lacks. *)

Sort ghost.
Constraint ghost -> Type.
Definition ghostly (A : Type@{ghost;Set}) (x : A) := x.

Set Universe Polymorphism.

Inductive choice@{s;} : Type@{s;Set} := This | That.
Definition convert@{s t; | s -> t} (c : choice@{s;}) : choice@{t;} :=
  match c with This => This | That => That end.

Definition reveal (c : choice@{ghost;}) := match c with This => true | That => false end.

Section AnySort.
  Sort s.
  Universe u.
  Variable A : Type@{s;u}.
  Lemma same : A -> A.
  Proof. exact (fun x => x). Qed.
End AnySort.
