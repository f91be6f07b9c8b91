(** Writes a block of inductive types. *)

val write : Nodes.t -> Universes.t -> Declarations.mutual_inductive_body Wire.writer
