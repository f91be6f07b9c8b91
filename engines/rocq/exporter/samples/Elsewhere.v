(** Modules of other files, applied, sealed and included here. *)
Require Import Samples.Signatures Samples.Functors Samples.Seals Samples.FunctorFields.

Module Units.
  Inductive one := One.
  Definition t := one.
  Definition point := One.
  Definition flip (x : t) := x.
  Definition flip_flip x : flip (flip x) = x := eq_refl.
End Units.

Module UnitFacts := Facts Units.
Module UnitInner := BooleanFacts.Inner Units.
Module TwiceIncluded := Functors.Twice IncludedNaturals.
Module Sealed : Involution := Extended.
Module SealedTrees : Rich := IncludedTrees.
Module UnitStack := StackByName Units.
Module AroundUnits := Around Units.
Module LaterUnits := AroundSigns.Later Units.
Module Lifted := Tools.Lift Units.
Module Made := IncludesTools.Make Lifted.
Module LiftedForSigns := ToolsForSigns.Lift Units.
Module Iterated := Iterate Resealed.Lift Units.

Include AroundUnits.
Include Tools.
Module LiftedIncluded := Lift Units.

Example top_of_stack : UnitStack.top (UnitStack.push Units.One UnitStack.empty) = Units.One.
Proof. apply UnitStack.top_push. Qed.

Example through_aliases : Extended.flip AliasOfAlias.Plus = Alias.Minus := eq_refl.
Example through_a_signature (x : KnownBase.Base.t) : bool := x.
Example sealed_cases (x : IncludedTrees.tree) := match x with IncludedTrees.Leaf => 0 | _ => 1 end.
