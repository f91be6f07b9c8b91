(** Run-length encoding. *)
From Stdlib Require Import Arith List.
From Examples.Core Require Import Codec.
Import ListNotations.

(** Each run is a value, and how often it stands in a row. *)
Fixpoint encode (input : list nat) : list (nat * nat) :=
  match input with
  | [] => []
  | value :: rest =>
      match encode rest with
      | (next, count) :: runs =>
          if value =? next then (next, S count) :: runs else (value, 1) :: (next, count) :: runs
      | [] => [(value, 1)]
      end
  end.

Definition decode (runs : list (nat * nat)) : list nat :=
  flat_map (fun '(value, count) => repeat value count) runs.

Definition round_trip : Prop := round_trips encode decode.

Definition no_collisions : Prop := injective encode.

Definition never_longer : Prop := forall input, length (encode input) <= length input.

(** False: an input with no repeats does not shrink. *)
Definition always_shorter : Prop :=
  forall input, input <> [] -> length (encode input) < length input.
