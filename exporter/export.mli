(** The bytes of a library's export, as docs/export-format.md gives them. *)
val of_library : Load_path.t -> Vo_file.t -> string
