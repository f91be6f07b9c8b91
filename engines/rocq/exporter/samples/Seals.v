(** Sealed modules and functors. *)
Require Import Samples.Signatures Samples.Functors.

Module Written : Involution.
  Inductive side := Left | Right.
  Definition t := side.
  Definition point := Left.
  Definition flip x := match x with Left => Right | Right => Left end.
  Lemma flip_flip : forall x, flip (flip x) = x.
  Proof. intros []; reflexivity. Qed.
End Written.

Module Named : Involution := Booleans.
Module Twice : Pointed := Named.
Module Applied : Pointed := Pair Named Written.
Module Exposed : Involution with Definition t := bool := Booleans.
Module Including : Involution.
  Include Signs.
End Including.

Module Nested : Pointed.
  Module Inner : Involution.
    Include Written.
  End Inner.
  Module InnerFacts := Facts Inner.
  Definition t := Inner.t.
  Definition point := InnerFacts.other.
End Nested.

Module Type Rich.
  Parameter label : Set.
  Inductive tree := Leaf | Node (name : label) (children : forest)
  with forest := Nil | Cons (first : tree) (rest : forest).
  Definition is_leaf x := match x with Leaf => true | Node _ _ => false end.
  Parameter example : tree.
  Axiom example_is_leaf : is_leaf example = true.
  Lemma some_leaf : exists x, is_leaf x = true.
  Proof. exists example. exact example_is_leaf. Qed.
  Declare Module Base : Involution.
  Module BaseFacts := Facts Base.
  Module Same := Base.
  Parameter name_of : Same.t -> label.
End Rich.

Module Trees.
  Definition label := bool.
  Inductive tree := Leaf | Node (name : label) (children : forest)
  with forest := Nil | Cons (first : tree) (rest : forest).
  Definition is_leaf x := match x with Leaf => true | Node _ _ => false end.
  Definition example := Leaf.
  Definition example_is_leaf : is_leaf example = true := eq_refl.
  Definition some_leaf := ex_intro (fun x => is_leaf x = true) Leaf eq_refl.
  Module Base := Booleans.
  Module BaseFacts := Facts Base.
  Module Same := Base.
  Definition name_of (x : bool) := x.
End Trees.

Module SealedTrees : Rich := Trees.
Module IncludedTrees : Rich.
  Include Trees.
End IncludedTrees.
Module KnownBase : Rich with Module Base := Booleans := Trees.

Module ListStack (X : Pointed) : Stack X.
  Inductive cells := Bottom | Cell (value : X.t) (below : cells).
  Definition stack := cells.
  Definition push := Cell.
  Definition empty := Bottom.
  Definition top s := match s with Bottom => X.point | Cell x _ => x end.
  Lemma top_push : forall x s, top (push x s) = x.
  Proof. reflexivity. Qed.
End ListStack.
Module BooleanStack := ListStack Booleans.

Module StackAgain (X : Pointed) : Stack X := ListStack X.
Module StackByName := StackAgain.
Module SealedStack := StackByName Written.

Module Forget (X : Involution) : Pointed := X.
Module Forgotten := Forget Signs.

Module SealedPair (X Y : Pointed) : Pointed := Pair X Y.
Module HalfApplied := SealedPair Named.
Module FullyApplied := HalfApplied Signs.

(** A functor that is not sealed, around modules that are. *)
Module Around (X : Involution).
  Inductive wrapped := Wrap (value : X.t).
  Module Wrapped.
    Definition t := wrapped.
    Definition point := Wrap X.point.
  End Wrapped.
  Module Stack := ListStack Wrapped.
  Module Hidden : Pointed := X.
  Module Outer : Pointed.
    Module Trees.
      Include Trees.
    End Trees.
    Module Inner : Pointed.
      Include Signs.
      Definition same_type : sign = Signs.sign := eq_refl.
    End Inner.
    Definition same_type : Trees.tree = Samples.Seals.Trees.tree := eq_refl.
    Definition t := (wrapped * Inner.t)%type.
    Definition point := (Wrapped.point, Inner.point).
  End Outer.
  Module Later (Y : Pointed) : Pointed with Definition t := (wrapped * Y.t)%type.
    Definition t := (wrapped * Y.t)%type.
    Definition point : t := (Wrapped.point, Y.point).
  End Later.
End Around.
Module AroundSigns := Around Signs.
Module Later := AroundSigns.Later Named.

Module IncludesSealed.
  Include Written.
  Include BooleanStack.
End IncludesSealed.
Module IncludesAround.
  Include AroundSigns.
End IncludesAround.
Module IncludedLater := IncludesAround.Later Booleans.

Module SealsInside (X : Pointed).
  Module Inside : Pointed.
    Definition t := option X.t.
    Definition point := Some X.point.
  End Inside.
End SealsInside.
Module IncludesApplication.
  Include SealsInside Written.
End IncludesApplication.
