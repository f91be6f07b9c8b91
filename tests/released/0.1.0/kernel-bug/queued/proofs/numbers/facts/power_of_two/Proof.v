Require Import Controls.numbers.facts.Statements.

Theorem power_of_two_holds : power_of_two.
Proof. do 500 do 10000 idtac. reflexivity. Qed.
