(** Where compiled libraries lie. A library's name is written [A.B.C]. *)

type t

(** The roots, under which [A.B.C] is [A/B/C.vo], and after them Rocq's own folders. *)
val create : roots:string list -> t

val find : t -> string -> string option

(** The libraries whose name is the prefix or lies under it, sorted. All lie under [""]. *)
val libraries_under : t -> string -> string list

(** [A/B/C] for [A.B.C]. *)
val relative_path : string -> string
