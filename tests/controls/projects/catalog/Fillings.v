Module Type Pointed.
  Parameter t : Type.
  Parameter point : t.
End Pointed.

Module Twin (P : Pointed).
  Definition twin : P.t. Admitted.
End Twin.

Module Zero.
  Definition t := nat.
  Definition point := 0.
End Zero.
Module Both := Twin Zero.

Theorem twin_is_zero : Both.twin = 0.
Admitted.

Section Lists.
  Variables (A : Type) (unused : A).
  Definition fine (a : A) : Prop. Admitted.
  Inductive all_fine : list A -> Prop :=
  | none : all_fine nil
  | more a rest : fine a -> all_fine rest -> all_fine (cons a rest).
  Theorem nil_is_fine : all_fine nil.
  Admitted.
End Lists.

Class Unit (A : Type) := { neutral : A }.
#[export] Instance : Unit nat. Admitted.
Theorem neutral_is_zero : neutral = 0.
Admitted.

Definition even : nat -> Prop. Admitted.
Theorem two_is_even : even 2.
Admitted.
