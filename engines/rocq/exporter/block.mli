(** Writes a block of inductive types. *)

val write : Nodes.t -> Universes.t -> Declarations.mutual_inductive_body Wire.writer
val is_primitive_record : Declarations.one_inductive_body -> bool
