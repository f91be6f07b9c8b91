(** The bytes of a library's export, as docs/export-format.md gives them. *)
val of_library : with_binders:bool -> Load_path.t -> Vo_file.t -> string

(** The export of a library that was never compiled: it loads [after], and declares these constants. *)
val of_constants :
  Load_path.t -> after:Vo_file.t -> name:string -> (string * Declarations.constant_body) list -> string

(** An export from its start to the end of its head. *)
val read_head : in_channel -> string
