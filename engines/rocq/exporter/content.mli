(** A declaration's content, less the references that only the whole file can number. *)

type t = {
  unchecked : int;
  uses : Modules.target list;
  rest : string;  (** From [realized] on. *)
}

(** What cannot be written becomes [unsupported]. *)
val of_declaration : load:(Names.DirPath.t -> Vo_file.t) -> Universes.t -> Modules.declaration -> t

val unsupported : string -> t
