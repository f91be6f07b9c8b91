(** What the versions of Rocq store differently, in one form. [Version] converts to it. *)

open Names

type order = Le | Lt | Eq

type constraints = {
  orders : (Univ.Level.t * order * Univ.Level.t) list;
  eliminations : (Sorts.Quality.t * Sorts.Quality.t) list;
}

(** How many sorts and levels a declaration binds, and what must hold of them. *)
type context = { sorts : int; levels : int; constraints : constraints }

type sort_variable =
  | Bound of int
  | Global of string  (** Its full name. *)
  | Unresolved

type template = {
  context : context;
  defaults : Univ.Level.t array;
  parameter_sorts : Sorts.t option list;  (** For each parameter that is not a let, if it is abstract. *)
  conclusion : Sorts.t;
}

type module_ = {
  parameters : (MBId.t * module_ Lazy.t) list;  (** Of a functor, each with its signature. *)
  fields : fields;  (** Those of its signature, under the parameters. *)
  is_ascribed : bool;  (** Whether the signature has a name, as in [Module M : T]. *)
  resolver : Mod_subst.delta_resolver;
  implementation : implementation;
}

(** Without module types and rewrite rules. *)
and fields = (Id.t * field) list

and field =
  | Constant of Declarations.constant_body
  | Block of Declarations.mutual_inductive_body
  | Module of module_ Lazy.t

and implementation =
  | Abstract
  | Algebraic of Declarations.module_expression
  | Struct of Mod_subst.delta_resolver * fields
  | FullStruct  (** The signature itself. *)

let no_constraints = { orders = []; eliminations = [] }
