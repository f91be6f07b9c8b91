(** Kinds of inductive types, and matches on them. *)

Inductive even : nat -> Prop := even_0 : even 0 | even_S n : odd n -> even (S n)
with odd : nat -> Prop := odd_S n : even n -> odd (S n).
Fixpoint is_even n := match n with 0 => true | S n => is_odd n end
with is_odd n := match n with 0 => false | S n => is_even n end.

#[warnings="-register-all"]
Inductive rose := Rose (children : list rose).
Fixpoint size (r : rose) :=
  let (children) := r in
  S ((fix sum l := match l with nil => 0 | cons r l => size r + sum l end) children).

Inductive perfect (A : Type) := Single (x : A) | Double (p : perfect (A * A)).

CoInductive stream := Next (head : nat) (tail : stream).
CoFixpoint up n := Next n (down (S n)) with down n := Next n (up n).

Inductive with_lets (n : nat) (m := S n) : forall k, let l := k + m in l = l -> Set :=
| Lets (a : nat) (b := a + m) (same : b = b) : with_lets n a same.
Definition field n k e (x : with_lets n k e) : nat := match x with Lets _ a same => a end.

Definition relation (A : Type) := A -> A -> Prop.
Inductive hidden_arity : relation nat := Related n : hidden_arity n n.

Inductive squash (A : Type) : SProp := Squash (x : A).
Inductive nothing : SProp := .
Definition from_nothing (x : nothing) : nat := match x with end.
Definition irrelevant (P : squash nat -> Set) x y (p : P x) : P y := p.

Set Primitive Projections.

Record point (A : Type) := { x : A; doubled := (x, x); y : A }.
Definition eta A (p : point A) : p = {| x := p.(x A); y := p.(y A) |} := eq_refl.
Record subset (P : nat -> SProp) := { value : nat; evidence : P value }.
Record strict_pair (P Q : SProp) : SProp := { on_left : P; on_right : Q }.
CoInductive ticks := { now : nat; later : ticks }.
CoFixpoint from n := {| now := n; later := from (S n) |}.
Example second : (from 0).(later).(now) = 1 := eq_refl.
