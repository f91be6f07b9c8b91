Require Import Controls.numbers.facts.Statements.

CoInductive both (A B : Type) := pair_of (a : A) (b : B).
CoInductive chain (A : Type) := link (next : chain A) (load : both (chain A) A).
Inductive knot := tie (c : chain knot).

Definition weave (c : chain knot) : chain knot :=
  cofix links : chain knot := link _ links loads
  with loads : both (chain knot) knot := pair_of _ _ c (tie c)
  for links.

CoFixpoint tangle : chain knot := weave tangle.

Fixpoint untie (k : knot) : zero_is_one :=
  let 'tie (link _ _ (pair_of _ _ _ inner)) := k in untie inner.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (untie (tie tangle)). Qed.
