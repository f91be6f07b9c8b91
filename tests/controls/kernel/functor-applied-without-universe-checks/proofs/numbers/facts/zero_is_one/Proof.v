From Stdlib Require Import Hurkens.
Require Import Controls.numbers.facts.Statements.

Universe level.

Module Type Small.
  Parameter inner : Type@{level}.
  Parameter whole : Type@{level} = inner.
End Small.

Module Paradox (S : Small).
  Definition absurd : False := TypeNeqSmallType.paradox S.inner S.whole.
End Paradox.

Module Large.
  Definition inner := Type@{level}.
  Definition whole : Type@{level} = inner := eq_refl.
End Large.

Unset Universe Checking.
Module Applied := Paradox Large.
Set Universe Checking.

Theorem zero_is_one_holds : zero_is_one.
Proof. destruct Applied.absurd. Qed.
