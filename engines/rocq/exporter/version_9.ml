(** Rocq 9.2. *)

open Names
open Declarations

let installation () = Boot.Env.relocate Coq_config.coqlib
let own_prefix = "Corelib"

let constraints (all : PConstraints.t) : Stored.constraints =
  let order (lower, (kind : Univ.UnivConstraint.kind), upper) =
    (lower, (match kind with Le -> Stored.Le | Lt -> Lt | Eq -> Eq), upper)
  in
  let elimination (from, Sorts.ElimConstraint.ElimTo, into) = (from, into) in
  let eliminations, orders = PConstraints.elements all in
  { orders = List.map order orders; eliminations = List.map elimination eliminations }

let rec module_ body : Stored.module_ =
  let open Mod_declarations in
  let rec signature = function
    | NoFunctor inner -> ([], fields inner)
    | MoreFunctor (name, type_, result) ->
        let parameters, inner = signature result in
        ((name, lazy (module_ (module_body_of_type type_))) :: parameters, inner)
  in
  let implementation : Stored.implementation =
    match mod_expr body with
    | Abstract -> Abstract
    | Algebraic expression -> Algebraic expression
    | Struct (resolver, hidden) -> Struct (resolver, fields hidden)
    | FullStruct -> FullStruct
  in
  let parameters, fields = signature (mod_type body) in
  { parameters; fields; is_ascribed = Option.has_some (mod_type_alg body); resolver = mod_delta body; implementation }

and fields stored =
  stored
  |> List.filter_map @@ function
     | label, SFBconst body -> Some (label, Stored.Constant body)
     | label, SFBmind block -> Some (label, Block block)
     | label, SFBmodule body -> Some (label, Module (lazy (module_ body)))
     | _, (SFBmodtype _ | SFBrules _) -> None

let library compiled = module_ (Safe_typing.module_of_library compiled)

let library_constraints compiled =
  let (_, eliminations), (_, levels) = Safe_typing.univs_of_library compiled in
  constraints (PConstraints.make eliminations levels)

let registered compiled = Mod_declarations.mod_retroknowledge (Safe_typing.module_of_library compiled)
let label = KerName.label
let field_name = KerName.make
let submodule_path parent label = ModPath.MPdot (parent, label)

type path =
  | Library of DirPath.t
  | Parameter
  | Submodule of ModPath.t * Id.t

let path : ModPath.t -> path = function
  | MPfile name -> Library name
  | MPbound _ -> Parameter
  | MPdot (parent, label) -> Submodule (parent, label)

let is_resolver_of = Mod_subst.has_root_delta_resolver

let context abstract : Stored.context =
  let sorts, levels = UVars.AbstractContext.size abstract in
  { sorts; levels; constraints = constraints (UVars.UContext.constraints (UVars.AbstractContext.repr abstract)) }

let constraints_of_set (_, levels) = constraints (PConstraints.of_univs levels)

let sort_variable variable : Stored.sort_variable =
  match Sorts.QVar.repr variable with
  | Var index -> Bound index
  | Global global ->
      let library, name = Sorts.QGlobal.repr global in
      Global (DirPath.to_string library ^ "." ^ Id.to_string name)
  | Unif _ -> Unresolved

let mark_outside_section = Cooking.lift_relevance
let sort type_ = type_.mind_sort

let is_primitive_record _ type_ =
  match type_.mind_record with PrimRecord _ -> true | NotRecord | FakeRecord -> false

let template block =
  block.mind_template
  |> Option.map @@ fun template : Stored.template ->
     {
       context = context template.template_context;
       defaults = snd (UVars.Instance.to_array template.template_defaults);
       parameter_sorts = template.template_param_arguments;
       conclusion = template.template_concl;
     }
