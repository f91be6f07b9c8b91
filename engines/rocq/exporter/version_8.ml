(** Coq 8.20. *)

open Names
open Declarations
open Univ

let installation () = Coq_config.coqlib
let own_prefix = "Coq"

let constraints all : Stored.constraints =
  let order (lower, kind, upper) = (lower, (match kind with Le -> Stored.Le | Lt -> Lt | Eq -> Eq), upper) in
  { orders = List.map order (Constraints.elements all); eliminations = [] }

let rec module_ body : Stored.module_ =
  let rec signature = function
    | NoFunctor inner -> ([], fields inner)
    | MoreFunctor (name, type_, result) ->
        let parameters, inner = signature result in
        ((name, lazy (module_ (Modops.module_body_of_type (MPbound name) type_))) :: parameters, inner)
  in
  let implementation : Stored.implementation =
    match body.mod_expr with
    | Abstract -> Abstract
    | Algebraic expression -> Algebraic expression
    (* Sealing drops the implementation's resolver. *)
    | Struct hidden -> Struct (Mod_subst.empty_delta_resolver, fields hidden)
    | FullStruct -> FullStruct
  in
  let parameters, fields = signature body.mod_type in
  { parameters; fields; is_ascribed = Option.has_some body.mod_type_alg; resolver = body.mod_delta; implementation }

and fields stored =
  stored
  |> List.filter_map @@ function
     | label, SFBconst body -> Some (Label.to_id label, Stored.Constant body)
     | label, SFBmind block -> Some (Label.to_id label, Block block)
     | label, SFBmodule body -> Some (Label.to_id label, Module (lazy (module_ body)))
     | _, (SFBmodtype _ | SFBrules _) -> None

let library compiled = module_ (Safe_typing.module_of_library compiled)
let constraints_of_set (_, levels) = constraints levels
let library_constraints compiled = constraints_of_set (Safe_typing.univs_of_library compiled)

let registered compiled =
  let (ModBodyRK actions) = (Safe_typing.module_of_library compiled).mod_retroknowledge in
  actions

let label name = Label.to_id (KerName.label name)
let field_name path label = KerName.make path (Label.of_id label)
let submodule_path parent label = ModPath.MPdot (parent, Label.of_id label)

type path =
  | Library of DirPath.t
  | Parameter
  | Submodule of ModPath.t * Id.t

let path : ModPath.t -> path = function
  | MPfile name -> Library name
  | MPbound _ -> Parameter
  | MPdot (parent, label) -> Submodule (parent, Label.to_id label)

(* A resolver does not say which module it was made for. *)
let is_resolver_of _ _ = false

let context abstract : Stored.context =
  let sorts, levels = UVars.AbstractContext.size abstract in
  { sorts; levels; constraints = constraints (UVars.UContext.constraints (UVars.AbstractContext.repr abstract)) }

let sort_variable variable : Stored.sort_variable =
  match Sorts.QVar.repr variable with Var index -> Bound index | Unif _ -> Unresolved

(* A section binds no sort. *)
let mark_outside_section _ mark = mark

let sort type_ =
  match type_.mind_arity with RegularArity arity -> arity.mind_sort | TemplateArity arity -> arity.template_level

let is_primitive_record block _ =
  match block.mind_record with PrimRecord _ -> true | NotRecord | FakeRecord -> false

(** A template's levels are global here. In its sort, Coq replaces each by those of the arguments, which must
    lie below it, and gives [Prop] if all are propositions and nothing else is left. So each such parameter
    gets a bound level below the global one, and they share a bound sort if nothing else is in the type's. *)
let abstract_template parameter_levels conclusion : Stored.template option =
  let summands = Universe.repr conclusion in
  (* The format has no template that is larger than its parameter. Such a level stays global. *)
  let is_replaced level = List.exists (fun (other, more) -> more = 0 && Level.equal level other) summands in
  let number next = function
    | Some global when is_replaced global -> (next + 1, Some (Level.var next, global))
    | Some _ | None -> (next, None)
  in
  let levels, parameters = List.fold_left_map number 0 parameter_levels in
  let bound = List.filter_map Fun.id parameters in
  let replacements (level, more) =
    List.filter_map (fun (own, global) -> if more = 0 && Level.equal global level then Some own else None) bound
  in
  let may_be_prop = List.for_all (fun summand -> replacements summand <> []) summands in
  let sort = if may_be_prop then Sorts.qsort (Sorts.QVar.make_var 0) else Sorts.sort_of_univ in
  let replace ((level, more) as summand) =
    match replacements summand with
    | [] -> [ Util.iterate Universe.super more (Universe.make level) ]
    | own -> List.map Universe.make own
  in
  let orders = List.map (fun (own, global) -> (own, Stored.Le, global)) bound in
  match List.concat_map replace summands with
  | first :: others when levels > 0 ->
      Some
        {
          context = { sorts = Bool.to_int may_be_prop; levels; constraints = { orders; eliminations = [] } };
          defaults = Array.of_list (List.map snd bound);
          parameter_sorts = List.map (Option.map (fun (own, _) -> sort (Universe.make own))) parameters;
          conclusion = sort (List.fold_left Universe.sup first others);
        }
  | _ -> None

let template block =
  match (block.mind_template, sort block.mind_packets.(0)) with
  | Some template, Type conclusion -> abstract_template template.template_param_levels conclusion
  | _ -> None
