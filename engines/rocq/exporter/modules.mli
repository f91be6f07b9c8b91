(** Flattens modules into declarations.

    Modules are evaluated lazily, as a program is: a functor is a closure, and a scope says what each
    module path stands for. No term is rewritten, so sharing is kept, and one path can mean a sealed
    module's implementation inside it and its signature outside. *)

open Names

type scope

type target =
  | Foreign of { library : string; name : string }
  | Local of declaration

and declaration = {
  id : int;
  name : string;
  hidden : bool;
  source : source;
  scope : scope;  (** Of the names in [source]. *)
  realized : realization option Lazy.t;
}

and source =
  | Constant of Declarations.constant_body
  | Primitive_type of string * Declarations.constant_body
  | Block of Declarations.mutual_inductive_body

and realization = { seal : int; counterpart : target }

(** Visits a library's own declarations and its aliases, in order. The implementation behind a
    functor's application is not visited: it is reached through [realized]. *)
val iter :
  load:(DirPath.t -> Vo_file.t) ->
  declaration:(declaration -> unit) ->
  alias:(string -> target -> unit) ->
  Vo_file.t ->
  unit

(** The scope of a library that loads this one. *)
val outside : load:(DirPath.t -> Vo_file.t) -> Vo_file.t -> scope

(** What a name in a term stands for. These read no other library. *)

val constant : scope -> Constant.t -> target
val block : scope -> MutInd.t -> target

(** For a name that may mean nothing in this scope. One in another library is taken on trust, since to read
    that library would take longer than all the rest of a small export. *)
val find_constant : scope -> Constant.t -> target option
