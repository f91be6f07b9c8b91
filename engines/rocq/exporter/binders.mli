(** Writes the names of the leading products of a constant's type, and nothing for a block. *)
val write : Modules.source Wire.writer
