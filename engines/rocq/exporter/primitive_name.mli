(** The name that is written after [#]. Rocq can parse these names, but prints others. *)
val of_operation : CPrimitives.t -> string
