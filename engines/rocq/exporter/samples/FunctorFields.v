(** Functors as fields of sealed modules, and as arguments. *)
Require Import Samples.Signatures Samples.Functors Samples.Seals.

Module Type Toolbox.
  Parameter version : nat.
  Declare Module Make (X : Pointed) : Stack X.
  Declare Module Lift : Lifting.
End Toolbox.

Module Tools : Toolbox.
  Inductive colour := Red | Black.
  Definition version := 2.
  Lemma positive : version <> 0.
  Proof. discriminate. Qed.
  Module Make (X : Pointed) : Stack X := ListStack X.
  Module Lift (X : Pointed).
    Definition t := (X.t * colour * {n | n <> 0})%type.
    Definition point : t := (X.point, Red, exist _ version positive).
  End Lift.
End Tools.

Module Made := Tools.Make Booleans.
Module Lifted := Tools.Lift Written.

Module ToolsByName := Tools.
Module LiftedByName := ToolsByName.Lift Signs.
Module Resealed : Toolbox := Tools.
Module LiftedResealed := Resealed.Lift Signs.
Module IncludesTools.
  Include Tools.
End IncludesTools.
Module LiftedIncluded := IncludesTools.Lift Signs.

Module Optional (X : Pointed).
  Definition t := option X.t.
  Definition point := Some X.point.
End Optional.

Module Iterate (F : Lifting) (X : Pointed).
  Module Once := F X.
  Module Twice := F Once.
End Iterate.
Module IteratedOpenly := Iterate Optional Booleans.
Module IteratedSealed := Iterate Tools.Lift Named.

Module Apply (F : Lifting) := F Signs.
Module AppliedOptional := Apply Optional.

Module Use (T : Toolbox).
  Include T.
  Module Lifted := Lift Booleans.
  Module Made := T.Make Lifted.
End Use.
Module Used := Use Tools.
Module UsedLift := Used.Lift Signs.

Module ToolsFor (Y : Pointed) : Toolbox.
  Definition version := 3.
  Module Make := ListStack.
  Module Lift := Pair Y.
End ToolsFor.
Module ToolsForSigns := ToolsFor Signs.
Module LiftedForSigns := ToolsForSigns.Lift Booleans.
