(** Numbers distinct values from 0, in the order in which they first come. *)

type 'a t

val create : unit -> 'a t

(** Values are compared structurally. *)
val index : 'a t -> 'a -> int

val to_list : 'a t -> 'a list
