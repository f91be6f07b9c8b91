(** Tables keyed by a term's physical identity and a number, so that a shared term is visited once.

    Keys are hashed by address: a structural hash sees only the top of a term, and so collides on
    deep ones. A key that the collector moves is merely not found again, and [pin] prevents that. *)

include Hashtbl.S with type key = Constr.t * int

(** Moves every live value to the major heap, which OCaml 5 compacts only on request. *)
val pin : unit -> unit
