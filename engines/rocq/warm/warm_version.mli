(** What differs between Rocq 9.2 and Coq 8.20. *)

type input

val input : Loc.source -> string -> input
val parse : Vernac.State.t -> input -> Vernacexpr.vernac_control option

(** Changes where a message is said to come from. *)
val relocate : (Loc.t option -> Loc.t) -> Feedback.feedback -> Feedback.feedback

(** As [-Q] or [-R] does. *)
val bind : string -> Names.DirPath.t -> short_names:bool -> unit

(** Of the library that is compiled to this file. *)
val name_of : string -> Names.DirPath.t

(** Brings up to date what holds the library's name in another form. *)
val announce_name : overwrite:(Obj.t -> Obj.t -> unit) -> unit

(** Starts Rocq as its compiler does. [prepare] runs before the first state is kept. *)
val start : string list -> prepare:(unit -> unit) -> Coqargs.t

val beautifies : Coqargs.t -> bool
val exit_code : exn -> int
