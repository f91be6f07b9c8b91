(** The [Require] sentences with which a file starts. *)

type t

(** Runs them, and keeps what they print for later. *)
val load : Vernac.State.t -> string list -> Vernac.State.t * t

(** Whether the load path as it now stands leads each to the library that it has loaded. *)
val means_the_same : t -> bool

(** If a file's text starts with these very sentences: prints what they would have printed there, and gives that text
    with blanks in their place. *)
val rest_of : t -> Vernac.State.t -> Loc.source -> string -> string option

val without_warnings : (unit -> 'a) -> 'a
