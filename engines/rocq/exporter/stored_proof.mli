(** The term behind a [Qed]. Rocq stores it as it was checked: still inside its sections, and with the
    names of the functor that it came from. Rocq's own way to bring it up to date walks it as a tree,
    so here that is done to its leaves alone. *)

type t

(** What a leaf becomes. Variables are de Bruijn indices into [section_context], from 1. *)
type image =
  | Variable of int
  | Applied of Constr.t * int array  (** A closed term, applied to variables. *)

val read : load:(Names.DirPath.t -> Vo_file.t) -> Opaqueproof.opaque -> t

(** The proof is the function over this context whose body is [term], with its leaves and marks replaced. *)
val section_context : t -> Constr.rel_context

val term : t -> Constr.t

(** Of a section variable, a sort, a constant, an inductive type or a constructor. *)
val leaf : t -> Constr.t -> image

val mark : t -> Sorts.relevance -> Sorts.relevance
val private_universes : t -> Univ.ContextSet.t
