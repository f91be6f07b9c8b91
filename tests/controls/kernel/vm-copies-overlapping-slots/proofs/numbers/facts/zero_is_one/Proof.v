Require Import Controls.numbers.facts.Statements.

Definition flip (b : bool) : bool := if b then false else true.

Definition relayed : nat :=
  let first := flip false in
  let second := (fun _ => first) tt in
  let third := (fun _ => second) tt in
  let fourth := (fun _ => third) tt in
  let fifth := (fun _ => fourth) tt in
  if fifth then 0 else 1.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (eq_trans (eq_refl 0 : 0 = relayed) (eq_refl 1 <: relayed = 1)). Qed.
