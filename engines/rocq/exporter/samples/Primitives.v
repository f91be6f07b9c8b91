(** Primitive values, casts and strategies. *)
From Corelib Require Import PrimInt63 PrimFloat PrimArray PrimString.

Example wraps : PrimInt63.add 9223372036854775807%uint63 1%uint63 = 0%uint63 := eq_refl.
Example root : PrimFloat.sqrt 2.25%float = 1.5%float := eq_refl.
Example signed_zero : PrimFloat.opp 0%float = (-0)%float := eq_refl.
Example not_a_number : PrimFloat.div 0%float 0%float = nan := eq_refl.
Example item : PrimArray.get [| 1; 2 | 0 : nat |] 1%uint63 = 2 := eq_refl.
Example longest : PrimArray.max_length = 4194303%uint63 := eq_refl.
Example joined : PrimString.cat "é"%pstring "b"%pstring = "éb"%pstring := eq_refl.

Example computed : 30 * 30 = 900.
Proof. vm_compute. reflexivity. Qed.

Definition early := 1.
Definition late := early.
Strategy expand [early].
Strategy 5 [late Nat.add].
Example tuned : late = early := eq_refl.
Strategy opaque [late].
Strategy transparent [early Nat.add].
Example retuned : late = early := eq_refl.
