(** The goals at an error, which would otherwise take a second compile to find. *)

(** Prints them as the last lines of the log, each after ["| "]. The first line is ["Goals:"] if a proof is open. If that
    fails or takes long, it prints nothing. Then it exits with [status]. *)
val show_and_exit : int -> 'a
