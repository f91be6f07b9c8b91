(** Levels, sorts and their constraints. *)

Universes low high.
Constraint low < high.
Definition lift (A : Type@{low}) : Type@{high} := A.

(** Only the proof mentions its levels. *)
Lemma constrained_inside : True.
Proof. exact ((fun (A : Type) (_ : A) => I) Type (Type : Type)). Qed.

Inductive both (A B : Type) := Both (a : A) (b : B).
Definition both_in_prop : Prop := both True True.
Definition both_in_set : Set := both nat bool.
Inductive family (n := 1) (I : Type) (F : I -> Type) (m := n) := Member (i : I) (x : F i).
Definition family_in_set : Set := family nat (fun _ => bool).

Sort ghost.
Constraint ghost -> Type.
Definition ghostly (A : Type@{ghost;Set}) (x : A) := x.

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

Inductive choice@{s;} : Type@{s;Set} := This | That.
Definition convert@{s t; | s -> t} (c : choice@{s;}) : choice@{t;} :=
  match c with This => This | That => That end.

Definition reveal (c : choice@{ghost;}) := match c with This => true | That => false end.

Module Type HasIdentity.
  Parameter same@{u} : forall A : Type@{u}, A -> A.
End HasIdentity.
Module Identity : HasIdentity.
  Definition same@{u} (A : Type@{u}) (x : A) := x.
End Identity.
