(** The sandbox's protocol for warm processes, which `crates/core/src/warm.rs` describes. *)

type t

(** Takes standard input and output for the protocol, so that nothing else reads or prints there. *)
val create : unit -> t

(** The warm process's own. *)
val arguments : unit -> string list

(** Returns only in a fork, with the arguments of the command that the fork stands for. *)
val serve : t -> string list

(** Ends a fork, and has the plain command run in its place. *)
val decline : unit -> 'a
