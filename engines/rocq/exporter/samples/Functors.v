(** Functors that are not sealed, aliases and [Include]. *)
Require Import Samples.Signatures.

Module Facts (X : Involution).
  Inductive orbit (x : X.t) : X.t -> Prop :=
  | here : orbit x x
  | there : orbit x (X.flip x).

  Section Injective.
    Variables x y : X.t.
    Let twice := X.flip (X.flip x).
    Lemma flip_injective : X.flip x = X.flip y -> x = y.
    Proof.
      intros equal. transitivity twice; [symmetry; apply X.flip_flip|].
      unfold twice. rewrite equal. apply X.flip_flip.
    Qed.
  End Injective.

  Definition other := X.flip X.point.
  Opaque other.
  Lemma other_in_orbit : orbit X.point other.
  Proof. exact (there X.point). Qed.

  Module Argument := X.
  Module Inner (Y : Pointed).
    Definition both := (other, Y.point).
    Lemma both_in_orbit : orbit X.point (fst both).
    Proof. exact other_in_orbit. Qed.
  End Inner.
End Facts.

Module BooleanFacts := Facts Booleans.
Module Inner := BooleanFacts.Inner Signs.

Module Pair (X Y : Pointed).
  Definition t := (X.t * Y.t)%type.
  Definition point : t := (X.point, Y.point).
End Pair.
Module WithBoolean := Pair Booleans.
Module Mixed := WithBoolean Signs.

Module Alias := Signs.
Module AliasOfAlias := Alias.
Module Extended.
  Include AliasOfAlias.
  Include Facts.
End Extended.
Example one_type : Extended.Plus = Signs.Plus := eq_refl.

Module Type Inlined.
  Parameter Inline t : Set.
  Parameter Inline same : t -> t.
  Axiom same_spec : forall x, same x = x.
End Inlined.
Module Twice (X : Inlined).
  Lemma twice x : X.same (X.same x) = x.
  Proof. rewrite !X.same_spec. reflexivity. Qed.
End Twice.
Module Naturals.
  Definition t := nat.
  Definition same := plus 0.
  Definition same_spec (x : t) : same x = x := eq_refl.
End Naturals.
Module IncludedNaturals.
  Include Naturals.
End IncludedNaturals.
Module TwiceNaturals := Twice Naturals.
