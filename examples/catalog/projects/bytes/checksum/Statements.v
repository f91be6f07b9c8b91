(** An eight-bit checksum of a two-byte message. *)
From Stdlib Require Import NArith QArith.
From Examples.Core Require Import Share.

Definition checksum (message : N) : N := ((message / 256 + message) mod 256)%N.

(** Whether the checksum misses the damage when these bits of the message 0 are flipped. *)
Definition is_missed (flipped : N) : bool := (negb (flipped =? 0) && (checksum flipped =? checksum 0))%N.

(** At most a share [b] of all ways to damage that message go unnoticed. *)
Definition misses_at_most (b : Q) : Prop := (share is_missed 65536 <= b)%Q.
