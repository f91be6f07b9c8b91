(* Ways to recurse that libraries use, and that a simple guard would refuse. *)

Inductive rose := node (label : nat) (children : list rose).

(* The function is an argument of the inner fixpoint, which passes it on unchanged. *)
Fixpoint each {A B} (f : A -> B) (l : list A) : list B :=
  match l with nil => nil | cons a rest => cons (f a) (each f rest) end.
Fixpoint relabel (r : rose) : rose := let (n, children) := r in node (S n) (each relabel children).

(* The result of a fixpoint, and of a match, is a part of its argument. *)
Fixpoint thirds (n : nat) : nat := match n with 0 => 0 | S m => S (thirds (m - 2)) end.
Fixpoint halves (n : nat) : nat := match n with 0 => 0 | S m => S (halves (match m with 0 => m | S k => k end)) end.

(* A call that is guarded only once a match or a projection is reduced. *)
Fixpoint paired (n : nat) : nat := match n with 0 => 0 | S m => let (f, k) := (paired, m) in f k end.

Section Accessible.
  Variables (A : Type) (R : A -> A -> Prop) (step : forall x, option {y | R y x}).
  Fixpoint depth x (a : Acc R x) : nat :=
    match step x with None => 0 | Some (exist _ y smaller) => S (depth y (Acc_inv a smaller)) end.
End Accessible.

(* A cast changes the index of a container's items, which stay of their inductive type. *)
Inductive term : nat -> Type := apply n (arguments : list (term n)) : term n.
Fixpoint size (t : term 0) : nat :=
  match t in term n return n = 0 -> nat with
  | apply n arguments => fun e =>
      match eq_sym e in _ = m return list (term m) -> nat with
      | eq_refl => fun l => (fix sum l := match l with nil => 1 | cons t rest => size t + sum rest end) l
      end arguments
  end eq_refl.

(* Interaction trees: a cofixpoint calls itself through another one. *)
Set Primitive Projections.
Variant step (R T : Type) := ret (r : R) | tau (t : T) | ask (k : nat -> T).
CoInductive tree (R : Type) := go { observe : step R (tree R) }.

Definition subst {R S} (k : R -> tree S) : tree R -> tree S :=
  cofix subst t :=
    match observe _ t with
    | ret _ _ r => k r
    | tau _ _ t => go _ (tau _ _ (subst t))
    | ask _ _ h => go _ (ask _ _ (fun n => subst (h n)))
    end.

Definition iterate {I R} (body : I -> tree (I + R)) : I -> tree R :=
  cofix iterate i :=
    subst (fun next => match next with inl i => go _ (tau _ _ (iterate i)) | inr r => go _ (ret _ _ r) end) (body i).
