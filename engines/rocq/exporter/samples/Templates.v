(** Inductive types whose sort follows from their parameters. *)

Inductive both (A B : Type) := Both (a : A) (b : B).
Definition both_in_prop : Prop := both True True.
Definition both_in_set : Set := both nat bool.
Definition proof_and_data : Set := both True nat.
Definition half_applied := @Both True.
Definition first_proof (p : both True False) : True := match p with Both _ _ a _ => a end.

Inductive family (n := 1) (I : Type) (F : I -> Type) (m := n) := Member (i : I) (x : F i).
Definition family_in_set : Set := family nat (fun _ => bool).

Inductive either (A B : Type) := Left (a : A) | Right (b : B).
Definition either_of_proofs : Set := either True True.
Definition which (e : either True True) := if e then 0 else 1.

(** Its sort does not follow from the second. *)
Inductive labelled (A Label : Type) := Labelled (a : A).
Definition large_label : Set := labelled nat Type.

Inductive nested (A : Type) := Nested (inner : both A A).
Definition nested_in_prop : Prop := nested True.

Section Fixed.
  Variable Key : Type.
  Inductive entry (A : Type) := Entry (key : Key) (a : A).
End Fixed.
Definition entry_of_types := entry nat Set.

Module Type HasBox.
  Inductive box (A : Type) := Box (a : A).
End HasBox.
Module Sealed : HasBox.
  Inductive box (A : Type) := Box (a : A).
End Sealed.
Definition sealed_in_prop : Prop := Sealed.box True.
