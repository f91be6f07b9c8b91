(** Terms that the compiled evaluator and the lazy one must both take to the normal form that Rocq finds. *)
From Corelib Require Import BinNums PosDef.
Open Scope list_scope.

(** Conversion stops at this constant, so all that is under it is left to the evaluator. *)
Polymorphic Definition held {A : Type} (x : A) := x.

Ltac by_both term :=
  let value := eval lazy in term in
  exact (conj (eq_refl value <: held term = value) (eq_refl value : held term = value)).
Abbreviation both term := ltac:(by_both term) (only parsing).

Definition map {A B} (f : A -> B) := fix map l := match l with nil => nil | x :: l => f x :: map l end.

(** Calls *)
Definition rotate (a b c : nat) := (b, c, a).
Fixpoint shuffle n (a b c : nat) := match n with O => (a, b, c) | S n => shuffle n c a b end.
Definition choose (b : bool) := if b then fun x y : nat => x else fun x y => y.
Definition swapped_arguments := both (shuffle 5 1 2 3).
Definition too_few_arguments := both (map (rotate 1) (2 :: 3 :: nil)).
Definition too_many_arguments := both (choose true 1 2, held (held choose) false 1 2).
Definition arguments_in_turn := both (map (fun f => f 4) (map (rotate 1) (2 :: 3 :: nil))).
Definition constructors_as_functions := both (map (@Some nat) (map S (1 :: nil)), map (@pair nat bool) (1 :: nil)).
Definition lets := both (fun x => let y := S x in let z := y in S (let x := (y, z) in fst x + snd x)).
Definition inner_cast := both (S (1 + 1 <: nat)).
Definition applied_match := both (fun b : bool => ((if b then S else pred) 1, (if negb true then S else pred) 1)).

(** Open terms *)
Definition stuck_fix := both (fun x => 2 + x + 3).
Definition stuck_match := both (fun (b : bool) x => map (fun y => if b then 1 + y else x) (1 :: x :: nil)).
Definition stuck_call := both (fun (f : nat -> nat -> nat) => map (f (1 + 1)) (2 * 2 :: nil)).
Definition stuck_motive :=
  both (fun (P : nat -> Type) n (e : 1 + 1 = n) (x : P 2) => match e in _ = m return P m with eq_refl => x end).
Definition types := both (map (fun A : Set => (list A -> A * nat)%type) (bool :: (if true then nat else unit) :: nil)).
Lemma unknown : nat -> nat. Proof. exact S. Qed.
Definition opaque := both (map (fun x => unknown (x + 1) + 1) (1 :: nil), map unknown (1 + 1 :: nil)).
Definition defined_in_the_context (x : nat) (y := 2 + x) (f := fun z => y + z) (l := y :: nil) := both (map f l).

(** Fixpoints *)
Fixpoint even n := match n with O => true | S n => odd n end with odd n := match n with O => false | S n => even n end.
Definition parity {A} (yes no : A) :=
  fix even n := match n with O => yes | S n => odd n end with odd n := match n with O => no | S n => even n end for odd.
Definition mutual := both (fun x => (even 7, odd 7, even (3 + x), parity 1 x 4, parity 1 x 5, parity 1 2 (S x))).

#[warnings="-register-all"] Inductive tree := Node (label : nat) (children : list tree).
Fixpoint total t :=
  let '(Node n l) := t in (fix all l := match l with nil => n | t :: l => total t + all l end) l.
Definition nested := both (fun t l => total (Node 1 (Node 2 (Node 3 nil :: nil) :: Node 4 l :: t :: nil))).

Fixpoint late (a n b : nat) {struct n} :=
  let c := S a in match b with O => c | S b => match n with O => b | S n => late c n b end end.
Definition guard_before_any_match := both (fun x => (late 0 2 5, late 0 x 0, late 0 (S x) 1, late 0 1, late 0)).
Definition behind_a_let :=
  fix f (a n : nat) {struct n} := let b := S a in match n with O => fun c => b + c | S n => f b n end.
Definition fix_that_returns_a_function := both (fun x => (behind_a_let 0 3 1, behind_a_let 0 (S x) 1)).
Definition let_among_the_binders : nat -> nat -> nat.
Proof. fix f 2. intro a. pose (b := S a). intros [ | n]; [exact b | exact (f b n)]. Defined.
Definition argument_behind_a_let := both (fun x => (let_among_the_binders 0 3, let_among_the_binders 0 (S x))).

(** Cofixpoints *)
CoInductive stream := Next (head : nat) (tail : stream).
CoFixpoint from n := Next n (from (S n)).
CoFixpoint tick := Next 0 tock with tock := Next 1 tick.
Fixpoint take n s := match n, s with S n, Next x s => x :: take n s | O, _ => nil end.
Definition tail s := match s with Next _ s => s end.
Definition streams := both (fun x s => (take 3 (from x), take 3 tock, tail (from 1), tail tick, take 2 (Next x s))).

(** Lets in constructors and parameters *)
Inductive padded (n : nat) (m := S n) := Pad (a : nat) (b := a + m) (c : nat) (d := (b, c, n)).
Definition unpad n (p : padded n) := match p with Pad _ _ a b c d => (a, b, c, d) end.
Definition lets_in_constructors := both (fun x p => (unpad 1 (Pad 1 2 3), unpad x (Pad x 2 x), unpad 1 p)).

Module Records.
  Set Primitive Projections.
  Record point (A : Type) := { x : A; both_ways := (x, x); y : A }.
  CoInductive process := { output : nat; rest : process }.
  CoFixpoint count n := {| output := n; rest := count (S n) |}.
  Definition flip {A} (p : point A) := {| x := p.(y A); y := p.(x A) |}.
  Definition projections :=
    both (fun p : point nat => (flip {| x := 1; y := 2 |}, flip (flip p), both_ways _ (flip p))).
  Definition lazy_projections := both ((count 1).(rest).(rest).(output), (count 1).(rest)).
End Records.

Module Polymorphism.
  Set Universe Polymorphism.
  Cumulative Inductive box@{u} (A : Type@{u}) := Box (content : A).
  Definition unbox@{u} {A : Type@{u}} (b : box@{u} A) := let (content) := b in content.
  Definition sort@{u v | Set < u, u < v} (_ : unit) : box@{v} Type@{u} := Box Type@{u} Set.
  Definition universe@{u v | u < v} (b : bool) : Type@{v} := if b then Type@{u} else nat.
  Definition bound@{u v w + | Set < u, u < v, v < w +} :=
    eq_refl (Type@{u}, Set) <: held (universe@{u v} true, unbox@{w} (sort@{u v} tt)) = (Type@{u}, Set).
  Definition same@{s; u} (A : Type@{s; u}) (a : A) := a.
  Definition sorts := both (fun p : True => (same nat 1, same True p, Box nat (1 + 1))).
End Polymorphism.

(** Enough work for many collections, over a stack a million frames deep. *)
Definition power n := Nat.iter n xO xH.
Definition million := Pos.to_nat (power 20).
Fixpoint count (n : nat) := match n with O => xH | S n => Pos.succ (count n) end.
Definition deep := eq_refl true <: Pos.eqb (count million) (Pos.succ (power 20)) = true.
Definition open_across_collections (f : nat -> nat) x :=
  eq_refl (f x, 3) <: Pos.iter (fun p => (fst (fst p, f (snd p)), 1 + 2)) (f x, 0) (power 16) = (f x, 3).

(** More constructors than a byte can number. *)
Inductive wide :=
| C0 (_ : nat) | C1 | C2 | C3 | C4 | C5 | C6 | C7 | C8 | C9 | C10 | C11 | C12 | C13 | C14 | C15 | C16 | C17 | C18
| C19 | C20 | C21 | C22 | C23 | C24 | C25 | C26 | C27 | C28 | C29 | C30 | C31 | C32 | C33 | C34 | C35 | C36 | C37
| C38 | C39 | C40 | C41 | C42 | C43 | C44 | C45 | C46 | C47 | C48 | C49 | C50 | C51 | C52 | C53 | C54 | C55 | C56
| C57 | C58 | C59 | C60 | C61 | C62 | C63 | C64 | C65 | C66 | C67 | C68 | C69 | C70 | C71 | C72 | C73 | C74 | C75
| C76 | C77 | C78 | C79 | C80 | C81 | C82 | C83 | C84 | C85 | C86 | C87 | C88 | C89 | C90 | C91 | C92 | C93 | C94
| C95 | C96 | C97 | C98 | C99 | C100 | C101 | C102 | C103 | C104 | C105 | C106 | C107 | C108 | C109 | C110 | C111
| C112 | C113 | C114 | C115 | C116 | C117 | C118 | C119 | C120 | C121 | C122 | C123 | C124 | C125 | C126 | C127 | C128
| C129 | C130 | C131 | C132 | C133 | C134 | C135 | C136 | C137 | C138 | C139 | C140 | C141 | C142 | C143 | C144 | C145
| C146 | C147 | C148 | C149 | C150 | C151 | C152 | C153 | C154 | C155 | C156 | C157 | C158 | C159 | C160 | C161 | C162
| C163 | C164 | C165 | C166 | C167 | C168 | C169 | C170 | C171 | C172 | C173 | C174 | C175 | C176 | C177 | C178 | C179
| C180 | C181 | C182 | C183 | C184 | C185 | C186 | C187 | C188 | C189 | C190 | C191 | C192 | C193 | C194 | C195 | C196
| C197 | C198 | C199 | C200 | C201 | C202 | C203 | C204 | C205 | C206 | C207 | C208 | C209 | C210 | C211 | C212 | C213
| C214 | C215 | C216 | C217 | C218 | C219 | C220 | C221 | C222 | C223 | C224 | C225 | C226 | C227 | C228 | C229 | C230
| C231 | C232 | C233 | C234 | C235 | C236 | C237 | C238 | C239 | C240 | C241 | C242 | C243 | C244 | C245 | C246 | C247
| C248 | C249 | C250 | C251 | C252 | C253 | C254 | C255 (_ : nat) | C256 (_ : nat) | C257 | C258 | C259 | C260 | C261
| C262 | C263 | C264 | C265 | C266 | C267 | C268 | C269 | C270 | C271 | C272 | C273 | C274 | C275 | C276 | C277 | C278
| C279 | C280 | C281 | C282 | C283 | C284 | C285 | C286 | C287 | C288 | C289 | C290 | C291 | C292 | C293 | C294 | C295
| C296 | C297 | C298 | C299 (_ : nat).
Definition after w := match w with C0 n => C256 n | C256 n => C299 (S n) | C298 => C255 0 | C42 => C298 | _ => C1 end.
Definition many_constructors := both (map after (C0 1 :: C256 2 :: C298 :: C42 :: C299 0 :: nil)).
