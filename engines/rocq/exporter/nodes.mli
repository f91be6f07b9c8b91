(** One declaration's table of nodes, in which equal nodes are one. *)

type t

(** A term whose subterms are indices into the table. *)
type node = (int, int, Sorts.t, UVars.Instance.t, Sorts.relevance) Constr.kind_of_term

val create : Uses.t -> t
val add : t -> Universes.t -> node -> int

(** Writes the nodes that were added since the last time. *)
val flush : t Wire.writer
