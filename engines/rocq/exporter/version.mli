(** All that differs between the versions of Rocq. [build.sh] chooses one [version_*.ml] for it. *)

open Names

(** {1 Libraries} *)

(** Where Rocq was installed. *)
val installation : unit -> string

(** The name that the libraries of its [theories] folder lie under. *)
val own_prefix : string

val library : Safe_typing.compiled_library -> Stored.module_
val library_constraints : Safe_typing.compiled_library -> Stored.constraints
val registered : Safe_typing.compiled_library -> Retroknowledge.action list

(** {1 Names} *)

val label : KerName.t -> Id.t
val field_name : ModPath.t -> Id.t -> KerName.t
val submodule_path : ModPath.t -> Id.t -> ModPath.t

type path =
  | Library of DirPath.t
  | Parameter
  | Submodule of ModPath.t * Id.t

val path : ModPath.t -> path

(** Whether the resolver of a module inside an implementation is known to be up to date. *)
val is_resolver_of : ModPath.t -> Mod_subst.delta_resolver -> bool

(** {1 Universes} *)

val context : UVars.AbstractContext.t -> Stored.context
val constraints_of_set : Univ.ContextSet.t -> Stored.constraints
val sort_variable : Sorts.QVar.t -> Stored.sort_variable
val mark_outside_section : Cooking.cooking_info -> Sorts.relevance -> Sorts.relevance

(** {1 Inductive types} *)

val sort : Declarations.one_inductive_body -> Sorts.t
val is_primitive_record : Declarations.mutual_inductive_body -> Declarations.one_inductive_body -> bool
val template : Declarations.mutual_inductive_body -> Stored.template option
