(** Features of terms and universes inside signatures and functors. *)
Require Import Samples.Signatures Samples.Functors Samples.Seals.

Module Type Records.
  Module Type Element := Pointed.
  Parameter Inline size : nat.
  Inductive either (A B : Type) := This (a : A) | That (b : B).
  #[projections(primitive)] Record sized := { count : nat; fits : count <= size }.
  CoInductive ticks := Tick (rest : ticks).
  Polymorphic Cumulative Inductive boxed@{u} (A : Type@{u}) := Box (x : A).
  Parameter least : sized.
  Axiom is_least : least.(count) = 0.
  Parameter choice : either True False.
  Declare Module Inner : Pointed.
End Records.

Module Shapes (X : Pointed) : Records with Definition Inner.t := X.t.
  Module Type Element := Pointed.
  Definition size := 3.
  Inductive either (A B : Type) := This (a : A) | That (b : B).
  #[projections(primitive)] Record sized := { count : nat; fits : count <= size }.
  CoInductive ticks := Tick (rest : ticks).
  Polymorphic Cumulative Inductive boxed@{u} (A : Type@{u}) := Box (x : A).
  Definition least := {| count := 0; fits := le_0_n size |}.
  Definition is_least : least.(count) = 0 := eq_refl.
  Definition choice := This True False I.
  Module Inner := X.
End Shapes.
Module SignShapes := Shapes Signs.

Module OverRecords (R : Records).
  Include R.
  Section Polymorphic.
    Polymorphic Universe u.
    Polymorphic Variable A : Type@{u}.
    Polymorphic Lemma unbox (b : boxed A) (s : sized) : A * (s.(count) <= R.size).
    Proof. pose (Type : Type). destruct b as [x]. exact (x, s.(fits)). Qed.
  End Polymorphic.

  Module Outer : Pointed.
    Module Middle : Pointed.
      Module Copy.
        Include R.
      End Copy.
      Module Again (Y : Pointed) : Pointed.
        Include Copy.
        Definition t := (R.sized * Y.t)%type.
        Definition point : t := (least : sized, Y.point).
      End Again.
      Module Applied := Again Copy.Inner.
      Definition t := (Copy.sized * Applied.t)%type.
      Definition point : t := (R.least, Applied.point).
    End Middle.
    Include Middle.
  End Outer.
End OverRecords.
Module Applied := OverRecords SignShapes.
Module Included.
  Include OverRecords SignShapes.
End Included.
