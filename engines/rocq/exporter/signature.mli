(** Questions about a module as Rocq stores it. *)

open Names

val is_functor : Stored.module_ -> bool

(** Whether it has a field without a body, for which it stores no implementation either. *)
val is_incomplete : Stored.module_ -> bool

(** Whether one of its signature's terms names a field whose module is [wanted]. *)
val mentions : wanted:(ModPath.t -> bool) -> Stored.module_ -> bool

(** The other modules that a structure at this path shares fields with, as after an [Include]. *)
val origins : ModPath.t -> Mod_subst.delta_resolver -> Stored.fields -> ModPath.t list
