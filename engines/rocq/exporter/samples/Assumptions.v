(** The only sample with assumptions. Each is a true one. *)
Require Import Samples.Signatures.

Axiom stated : nat.
Lemma admitted : stated = stated.
Admitted.

Declare Module Declared : Pointed.

Module Assuming (X : Pointed).
  Axiom other : X.t.
End Assuming.
Module Assumed := Assuming Booleans.

Declare Module DeclaredFunctor : Lifting.
Module FromDeclared := DeclaredFunctor Booleans.

Module Sealed : Pointed.
  Definition t := nat.
  Axiom point : t.
End Sealed.

Module IncludesSignature.
  Include Pointed.
End IncludesSignature.
