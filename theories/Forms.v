(** The four forms of a statement about a program, on any machine that is given as a step relation. *)
From Stdlib Require Import ZArith QArith List Lia.
From Stdlib Require Export Init.Byte.
Require Import Share.

Definition input := list byte.

Inductive ending :=
| Exited (status : Z) (written : list Z)
  (** Whatever the machine does not allow, such as a trap or a bad address. *)
| Failed.

(** A program on its machine. [step] may offer several next states, such as for a call that can fail. *)
Record program := {
  state : Type;
  start : input -> state;
  step : state -> state -> Prop;
  ended : state -> option ending;
  (** In bytes. *)
  memory_used : state -> Z
}.

Section Runs.
  Variable p : program.

  Inductive reaches : state p -> state p -> Prop :=
  | at_once s : reaches s s
  | by_a_step s t u : ended p s = None -> step p s t -> reaches t u -> reaches s u.

  (** Every run from this state ends, and in a way that is [good]. None is stuck or goes on for ever. *)
  Inductive must_end (good : ending -> Prop) : state p -> Prop :=
  | has_ended s e : ended p s = Some e -> good e -> must_end good s
  | will_end s : ended p s = None -> (exists t, step p s t) -> (forall t, step p s t -> must_end good t) -> must_end good s.

  Definition can_end (i : input) (e : ending) : Prop :=
    exists s, reaches (start p i) s /\ ended p s = Some e.

  Definition must_exit (accepted : Z -> Prop) (i : input) : Prop :=
    must_end (fun e => exists status written, e = Exited status written /\ accepted status) (start p i).

  Definition within_budget (budget : Z) (i : input) : Prop :=
    forall s, reaches (start p i) s -> (memory_used p s <= budget)%Z.

  Lemma must_exit_covers_every_run accepted i e :
    must_exit accepted i -> can_end i e -> exists status written, e = Exited status written /\ accepted status.
  Proof.
    unfold must_exit. intros must (last & run & over). induction run; inversion must; subst; try congruence; auto.
    replace e with e0 by congruence. assumption.
  Qed.

  Lemma must_exit_weakens (narrow wide : Z -> Prop) i :
    (forall status, narrow status -> wide status) -> must_exit narrow i -> must_exit wide i.
  Proof.
    unfold must_exit. intros weaker must. induction must as [s e over (status & written & same & good) | ].
    - eapply has_ended; eauto.
    - apply will_end; assumption.
  Qed.
End Runs.

Definition any_status (_ : Z) : Prop := True.

(** *halts*: on every input within the budget, every run exits with an accepted status. *)
Definition halts (budget : Z) (accepted : Z -> Prop) (p : program) : Prop :=
  forall i, within_budget p budget i -> must_exit p accepted i.

(** Every run of each build exits, so neither reaches an error. They can write the same bytes and exit alike. *)
Definition agree_on (plain other : program) (i : input) : Prop :=
  must_exit plain any_status i /\ must_exit other any_status i /\ forall e, can_end plain i e <-> can_end other i e.

(** *agrees*: on every input on which the plain build stays within its budget, neither build reaches an error
    or runs for ever, and both write the same bytes and exit alike. *)
Definition agrees (budget : Z) (plain other : program) : Prop :=
  forall i, within_budget plain budget i -> agree_on plain other i.

(** Each of the draws 0 .. [draws] - 1 is as likely as any other. An input's weight is the number that give it. *)
Record distribution := { draws : positive; drawn : N -> input }.

(** *bound*: the builds disagree on at most a fraction [b] of the distribution. That is, they agree on all but some
    excused draws, as [agrees] would have it, and those are no more than [b] of all. *)
Definition disagrees_at_most (budget : Z) (inputs : distribution) (plain other : program) (b : Q) : Prop :=
  exists excused : N -> bool,
    (share excused (draws inputs) <= b)%Q /\
    forall n, (n < N.pos (draws inputs))%N -> excused n = false ->
      within_budget plain budget (drawn inputs n) -> agree_on plain other (drawn inputs n).

(** The classifier exits on every input. Within the budget, its status is 0 exactly where the builds agree. *)
Definition classifies (budget : Z) (plain other classifier : program) : Prop :=
  forall i,
    must_exit classifier (fun status => within_budget plain budget i -> (status = 0%Z <-> agree_on plain other i)) i.

(** *decidability*: a terminating program decides on which inputs the builds agree.

    Excluded middle and choice give a Rocq function that does so, for any two builds. So the witness has to be code,
    which [load] puts on a machine. They also give a table of all answers wherever only finitely many inputs matter,
    so the code has to fit in [size] bytes. *)
Definition agreement_decidable (budget : Z) (load : list byte -> program) (size : Z) (plain other : program) : Prop :=
  exists code, (Z.of_nat (length code) <= size)%Z /\ classifies budget plain other (load code).

(** ** How the forms are linked *)

Theorem agreement_gives_bound_zero budget inputs plain other :
  agrees budget plain other -> disagrees_at_most budget inputs plain other 0.
Proof. intros agreement. exists (fun _ => false). split; [rewrite share_of_none; apply Qle_refl | auto]. Qed.

Theorem a_bound_can_be_raised budget inputs plain other a b :
  (a <= b)%Q -> disagrees_at_most budget inputs plain other a -> disagrees_at_most budget inputs plain other b.
Proof. intros higher (excused & few & rest). exists excused. split; [eapply Qle_trans; eassumption | assumption]. Qed.

Theorem bound_one_says_nothing budget inputs plain other : disagrees_at_most budget inputs plain other 1.
Proof. exists (fun _ => true). split; [rewrite share_of_all; apply Qle_refl | discriminate]. Qed.

Theorem agreement_gives_halting budget plain other : agrees budget plain other -> halts budget any_status plain.
Proof. intros agreement i within. apply (agreement i within). Qed.

(** Any code that always exits with 0 is then a classifier. *)
Theorem agreement_gives_decidability budget load size plain other code :
  (Z.of_nat (length code) <= size)%Z -> (forall i, must_exit (load code) (eq 0%Z) i) ->
  agrees budget plain other -> agreement_decidable budget load size plain other.
Proof.
  intros small exits agreement. exists code. split; [assumption | ]. intros i.
  apply must_exit_weakens with (2 := exits i). intros status <- within. split; auto.
Qed.

Definition is_failure (accepted : Z -> Prop) (e : ending) : Prop :=
  match e with Exited status _ => ~ accepted status | Failed => True end.

Theorem a_failing_run_refutes_halts budget accepted p i e :
  within_budget p budget i -> can_end p i e -> is_failure accepted e -> ~ halts budget accepted p.
Proof.
  intros within run failure halting.
  destruct (must_exit_covers_every_run p accepted i e (halting i within) run) as (status & written & -> & good).
  exact (failure good).
Qed.

Theorem an_error_refutes_agreement budget plain other i :
  within_budget plain budget i -> can_end plain i Failed \/ can_end other i Failed -> ~ agrees budget plain other.
Proof.
  intros within runs agreement. destruct (agreement i within) as (exits & _ & same). rewrite <- same in runs.
  destruct (must_exit_covers_every_run plain any_status i Failed exits) as (? & ? & [=] & _). tauto.
Qed.
