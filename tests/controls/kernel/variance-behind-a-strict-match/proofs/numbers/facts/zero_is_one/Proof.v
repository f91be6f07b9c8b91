From Stdlib Require Import Hurkens.
Require Import Controls.numbers.facts.Statements.

Set Definitional UIP.

Polymorphic Inductive same@{u} {A : Type@{u}} (a : A) : A -> SProp := itself : same a a.

Universes ceiling roof sky.
Constraint ceiling < roof, roof < sky.

Polymorphic Cumulative Variant crate@{u | u < ceiling}
    (T : Type@{roof}) (e : @same@{sky} Type@{roof} Type@{ceiling} T) (read : T -> Type@{ceiling}) : Type@{ceiling} :=
  pack (item : read (match e in same _ U return Type@{ceiling} -> U with itself _ => fun X => X end Type@{u})).

Universes low middle.
Constraint low < middle, middle < ceiling.

Definition packed : crate@{middle} Type@{ceiling} (itself@{sky} _) (fun X => X) :=
  pack@{middle} Type@{ceiling} (itself@{sky} _) (fun X => X) Type@{low}.

Polymorphic Definition unpack@{u | u < ceiling}
    (c : crate@{u} Type@{ceiling} (itself@{sky} _) (fun X => X)) : Type@{u} :=
  let (item) := c in item.

Theorem zero_is_one_holds : zero_is_one.
Proof. destruct (TypeNeqSmallType.paradox (unpack@{low} packed) eq_refl). Qed.
