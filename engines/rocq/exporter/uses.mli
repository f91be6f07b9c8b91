(** The declarations that one declaration names. *)

type t

val create : Modules.scope -> t

(** These give an index into [to_list]. *)

val target : t -> Modules.target -> int
val constant : t -> Names.Constant.t -> int
val block : t -> Names.MutInd.t -> int
val to_list : t -> Modules.target list
