(** Signatures and plain modules for the other samples. *)

Module Type Pointed.
  Parameter t : Set.
  Parameter point : t.
End Pointed.

Module Type Involution.
  Include Pointed.
  Parameter flip : t -> t.
  Axiom flip_flip : forall x, flip (flip x) = x.
End Involution.

Module Booleans <: Involution.
  Definition t := bool.
  Definition point := true.
  Definition flip := negb.
  Lemma flip_flip : forall x, flip (flip x) = x.
  Proof. intros []; reflexivity. Qed.
End Booleans.

Module Signs.
  Inductive sign := Plus | Minus.
  Definition t := sign.
  Definition point := Plus.
  Definition flip x := match x with Plus => Minus | Minus => Plus end.
  Lemma flip_flip : forall x, flip (flip x) = x.
  Proof. intros []; reflexivity. Qed.
End Signs.

Module Type Stack (X : Pointed).
  Parameter stack : Set.
  Parameter push : X.t -> stack -> stack.
  Parameter empty : stack.
  Parameter top : stack -> X.t.
  Axiom top_push : forall x s, top (push x s) = x.
End Stack.

Module Type Lifting (X : Pointed) := Pointed.
