(** Levels, sorts and their constraints. *)

Universes low high.
Constraint low < high.
Definition lift (A : Type@{low}) : Type@{high} := A.

(** Only the proof mentions its levels. *)
Lemma constrained_inside : True.
Proof. exact ((fun (A : Type) (_ : A) => I) Type (Type : Type)). Qed.

Set Universe Polymorphism.

Definition identity@{u} {A : Type@{u}} (x : A) := x.
Definition self_applied := identity (@identity).
Definition below@{u v | u < v} : Type@{v} := Type@{u}.

Lemma private_levels@{u} (A : Type@{u}) (x : A) : x = x.
Proof. exact ((fun (B : Type) (_ : B) => eq_refl) Type (A : Type)). Qed.

Cumulative Inductive sequence@{u} (A : Type@{u}) := End | More (x : A) (rest : sequence A).
Cumulative Record packed@{u} := { carrier : Type@{u} }.
Cumulative Record endo@{u} := { on_types : Type@{u} -> Type@{u} }.
Definition repack@{u v | u < v} (p : packed@{u}) : packed@{v} := p.
Definition resequence@{u v | u < v} (s : sequence@{u} nat) : sequence@{v} nat := s.

Inductive box@{s;u} (A : Type@{s;u}) : Type@{s;u} := Box (x : A).
Definition unbox@{s;u} (A : Type@{s;u}) (b : box A) : A := match b with Box _ x => x end.
Definition unbox_proof := unbox@{Prop;Set} True (Box _ I).

Module Type HasIdentity.
  Parameter same@{u} : forall A : Type@{u}, A -> A.
End HasIdentity.
Module Identity : HasIdentity.
  Definition same@{u} (A : Type@{u}) (x : A) := x.
End Identity.
