(** Questions about a module as Rocq stores it. *)

open Names
open Mod_declarations

(** Whether it has a field without a body, for which it stores no implementation either. *)
val is_incomplete : module_body -> bool

(** Whether one of its terms names a field whose module is [wanted]. *)
val mentions : wanted:(ModPath.t -> bool) -> module_signature -> bool

(** The other modules that a structure at this path shares fields with, as after an [Include]. *)
val origins : ModPath.t -> Mod_subst.delta_resolver -> structure_body -> ModPath.t list
