(** A compiled library. Its large parts are read when first needed. Like Rocq's compiler, this
    trusts the file's layout. *)

open Names

type t

(** A file is missing or is not what it should be. This is no fault of any one declaration. *)
exception Unreadable of string

val read : string -> t

(** Reads the library of that name. *)
val find : Load_path.t -> string -> t

val name : t -> DirPath.t
val requires : t -> string list
val compiled : t -> Safe_typing.compiled_library
val body : t -> Stored.module_
val constraints : t -> Stored.constraints
val proof : t -> Opaqueproof.opaque_handle -> Opaqueproof.opaque_proofterm
