(** Every primitive operation at its edge values. Both of our evaluators must find what Rocq finds. *)
From Corelib Require Import PrimInt63 PrimFloat PrimArray PrimString.
From Samples Require Import Evaluation.
Open Scope list_scope.

(** Not in force beside the literals of arrays, which it would hide. *)
Module Lists.
  Notation "[ x ; .. ; y ]" := (cons x .. (cons y nil) ..).
End Lists.

Definition on1 {A R} (xs : list A) (fs : list (A -> R)) := map (fun f => map f xs) fs.
Definition on2 {A B R} (xs : list A) (ys : list B) (fs : list (A -> B -> R)) := map (fun f => on1 ys (map f xs)) fs.
Definition on3 {A B C R} (xs : list A) (ys : list B) (zs : list C) (f : A -> B -> C -> R) := on2 ys zs (map f xs).

Module Integers.
  Import Lists PrimInt63.
  Open Scope uint63_scope.
  Definition few := [0; 1; 62; 63; 64; 4611686018427387904; 9223372036854775807].
  Definition all := few ++ [2; 7; 4294967296; 4611686018427387903; 9223372036854775801].
  Definition bits := both (on1 all [head0; tail0]).
  Definition arithmetic := both (on2 all all [add; sub; mul; div; PrimInt63.mod; divs; mods]).
  Definition logic := both (on2 all all [lsl; lsr; asr; land; lor; lxor]).
  Definition carries := both (on2 all all [addc; addcarryc; subc; subcarryc]).
  Definition pairs := both (on2 all all [mulc; diveucl]).
  Definition tests := both (on2 all all [eqb; ltb; leb; ltsb; lesb]).
  Definition orders := both (on2 all all [compare; compares]).
  Definition wide := both (on3 few few few diveucl_21, on3 few few few addmuldiv).
  Definition stuck := both (fun x => (add (add 1 2) x, if eqb x (add 1 1) then add x else add 1, head0 x)).
End Integers.

Module Floats.
  Import Lists PrimFloat.
  Open Scope float_scope.
  Definition positives :=
    [0; 0x1p-1074; 0x1.8p-1073; 0x1p-1022; 0.5; 0x1.fffffffffffffp-1; 1; 0x1.0000000000001p0; 3;
     0x1.fffffffffffffp1023; infinity].
  Definition all := nan :: positives ++ map opp positives.
  Definition exponents :=
    [0; 1; 1025; 1026; 1027; 1079; 2100; 2101; 3124; 3125; 4198; 4199; 4203; 9223372036854775807]%uint63.
  Definition unary := both (on1 all [opp; abs; sqrt; next_up; next_down]).
  Definition parts := both (map classify all, map frshiftexp all, map normfr_mantissa all).
  Definition arithmetic := both (on2 all all [add; sub; mul; div]).
  Definition tests := both (on2 all all [eqb; ltb; leb; Leibniz.eqb], on2 all all [compare]).
  Definition scaling := both (on2 all exponents [ldshiftexp]).
  Definition rounding := both (map of_uint63 (Integers.all ++ [9007199254740993; 9007199254740995]%uint63)).
  Definition stuck := both (fun x => (1 + 2) * x).
End Floats.

Module Strings.
  Import Lists PrimString.
  Definition all := [""; "a"; "ab"; "b"; "é"]%pstring.
  Definition places := [0; 1; 2; 3; 9223372036854775807]%uint63.
  Definition made := both (on2 [0; 2]%uint63 [97; 353; 9223372036854775649]%uint63 [make]).
  Definition read := both (map length all, on2 all places [get], on3 all places places sub).
  Definition binary := both (on2 all all [cat], on2 all all [compare]).
  Definition longest := both (length (cat "a" (make 9223372036854775807 0)%uint63)).
  Definition stuck := both (fun s => cat (cat "a" "b") s).
End Strings.

Module Arrays.
  Import PrimArray.
  Definition all := [| | 7 : nat |] :: [| 1; 1 + 1 | 0 : nat |] :: make 3 5 :: nil.
  Definition read := both (on2 all Strings.places (get :: nil), map default all, map length all, map copy all).
  Definition written := both (on3 all Strings.places (9 :: nil) set).
  Definition versions :=
    both (let a := make 2 0 in let b := set a 0 1 in let c := set a 1 2 in let d := set b 1 3 in
          (get d 1, get a 0, get c 1, get b 1, a, b, c, d)).
  Definition nested := both (let a := make 2 (make 1 0) in set a 1 (set (get a 0) 0 1)).
  Definition longest := both (length (make 9223372036854775807 tt)).
  Definition stuck :=
    both (fun a i x => (get (set (make 2 x) 0 1) 1, get (set a 0 x) 0, get [| x | 0 : nat |] i, make i x)).
  Definition applied := both (get [| Nat.add 1 | S : nat -> nat |] 0 2).
  Definition across_collections :=
    let a := make 2 0%uint63 in
    let b := PosDef.Pos.iter (fun a => set a 1 (PrimInt63.add (get a 1) 1)) a (power 17) in
    eq_refl (131072, 0, 131072)%uint63 <: held (get b 1, get a 1, get b 1) = (131072, 0, 131072)%uint63.
End Arrays.
