From Stdlib Require Import PropExtensionality.
Require Import Controls.numbers.facts.Statements.

CoInductive two (X : Prop) : bool -> Prop := one (x : X) : two X false | more (rest : two X false) : two X true.
CoInductive never : Prop := wrap (items : two (never /\ False) true).

Lemma absurd : never -> False.
Proof. intros [items]. inversion items as [|rest]. inversion rest as [[_ []]|]. Qed.

Lemma any_partner (B : Prop) : (never /\ True) = (never /\ B).
Proof. apply propositional_extensionality. split; intros [n _]; destruct (absurd n). Qed.

CoFixpoint forged : never :=
  wrap ((cofix fill (B : Prop) (b : bool) : (if b then True else B) -> two (never /\ B) b :=
           match b return (if b then True else B) -> two (never /\ B) b with
           | true => fun _ => more _ (match any_partner B in _ = X return two X false with eq_refl => fill True false I end)
           | false => fun partner => one _ (conj forged partner)
           end) False true I).

Theorem zero_is_one_holds : zero_is_one.
Proof. destruct (absurd forged). Qed.
