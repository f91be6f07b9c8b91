(** Adds Rocq's terms to a table of nodes. A shared subterm is visited once, and depth costs no stack. *)

type t

val create : Nodes.t -> Universes.t -> t

(** These give the index of the root. *)

val term : t -> Constr.t -> int
val proof : t -> Stored_proof.t -> int
