(** Follows Rocq's unfolding levels from one declaration to the next. *)

type t

(** [reference] numbers a constant, unless it cannot be named yet. *)
val create : reference:(Modules.target -> int option) -> t

(** Writes the changes since the declaration before. *)
val write_changes : t -> Modules.declaration Wire.writer
