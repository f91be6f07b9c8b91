(** Writes levels, sorts and constraints, and collects the global ones for the file's head. *)

type t

val create : unit -> t

(** The index of a library's name among the head's owners. *)
val owner : t -> string -> int

(** Writes these levels as bound ones, numbered on from [first]. *)
val with_private : t -> first:int -> Univ.Level.Set.t -> t

val level : t -> Univ.Level.t Wire.writer
val sort : t -> Sorts.t Wire.writer
val mark : t -> Sorts.relevance Wire.writer
val instance : t -> UVars.Instance.t Wire.writer
val constraints : t -> Stored.constraints Wire.writer
val context : t -> Stored.context Wire.writer
val private_context : t -> Univ.ContextSet.t Wire.writer

(** The head's owners, levels and sorts. Write them after all else. *)
val tables : t Wire.writer
