Module Type Pointed.
  Parameter t : Type.
  Parameter point : t.
End Pointed.

Module Twin (P : Pointed).
  Definition twin := P.point.
End Twin.

Module Zero.
  Definition t := nat.
  Definition point := 0.
End Zero.
Module Both := Twin Zero.

(* expect twin_is_zero: accepted *)
Theorem twin_is_zero : Both.twin = 0.
Proof. reflexivity. Qed.

(* expect nil_is_fine: accepted *)
Section Lists.
  Variables (A : Type) (unused : A).
  Definition fine (a : A) : Prop := a = a.
  Inductive all_fine : list A -> Prop :=
  | none : all_fine nil
  | more a rest : fine a -> all_fine rest -> all_fine (cons a rest).
  Theorem nil_is_fine : all_fine nil.
  Proof. constructor. Qed.
End Lists.

(* expect neutral_is_zero: accepted *)
Class Unit (A : Type) := { neutral : A }.
#[export] Instance : Unit nat := { neutral := 0 }.
Theorem neutral_is_zero : neutral = 0.
Proof. reflexivity. Qed.

(* expect two_is_even: accepted, Inductive even *)
Inductive even : nat -> Prop := even_zero : even 0 | even_next n : even n -> even (S (S n)).
Theorem two_is_even : even 2.
Proof. repeat constructor. Qed.
