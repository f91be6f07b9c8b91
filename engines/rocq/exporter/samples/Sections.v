(** Proofs that Rocq stores inside their sections. *)
From Corelib Require Import PrimInt63 PrimArray.

Section Outer.
  Variables (A : Type) (default : A) (unused : nat).
  Let pair_of_defaults := (default, default).
  Inductive chain : nat -> Type := Stop : chain 0 | Link n : A -> chain n -> chain (S n).
  #[projections(primitive)] Record box := { content : A; size : nat }.
  Definition first {n} (c : chain n) := match c with Stop => fst pair_of_defaults | Link _ x _ => x end.

  Section Inner.
    Variable f : A -> A.
    Hypothesis fixes_default : f default = default.
    Fixpoint map {n} (c : chain n) : chain n :=
      match c with Stop => Stop | Link _ x c => Link _ (f x) (map c) end.

    Lemma first_map n (c : chain n) : first (map c) = f (first c).
    Proof. destruct c; [symmetry; exact fixes_default | reflexivity]. Qed.

    Lemma at_two_depths : (A -> f default = default) /\ (A -> A -> f default = default).
    Proof. exact (conj (fun _ => fixes_default) (fun _ _ => fixes_default)). Qed.

    Lemma unbox (b : box) : {x | x = f b.(content)}.
    Proof. exists (f b.(content)). abstract reflexivity. Qed.
  End Inner.

  Lemma first_map_identity n (c : chain n) : first (map (fun x => x) c) = first c.
  Proof. apply first_map. reflexivity. Qed.
End Outer.

Set Universe Polymorphism.

Section Polymorphic.
  Universe u.
  Variable A : Type@{u}.
  Inductive tagged@{v} (B : Type@{v}) := Tag (tag : A) (value : B).

  Section Inner.
    Universe w.
    Variable C : Type@{w}.
    Lemma untag@{v} (B : Type@{v}) (c : C) (x : tagged B) : B.
    Proof. pose (Type : Type). destruct x as [_ value]. exact value. Qed.
  End Inner.

  Lemma singleton (x : A) : array@{u} A.
  Proof. exact [| x | x : A |]@{u}. Qed.
End Polymorphic.
