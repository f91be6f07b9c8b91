open Names
module By_path = Map.Make (ModPath)

type target =
  | Foreign of { library : string; name : string }
  | Local of declaration

and declaration = {
  id : int;
  name : string;
  hidden : bool;
  source : source;
  scope : scope;
  realized : realization option Lazy.t;
}

and source =
  | Constant of Declarations.constant_body
  | Primitive_type of string * Declarations.constant_body
  | Block of Declarations.mutual_inductive_body

and realization = { seal : int; counterpart : target }
and scope = { bound : value By_path.t; world : world }

and world = {
  own : Vo_file.t;
  load : DirPath.t -> Vo_file.t;
  libraries : (string, value) Hashtbl.t;
  mutable declarations : int;
  mutable seals : int;
}

and value =
  | Structure of structure
  | Functor of (site -> value -> value)

and structure = {
  fields : Stored.fields;
  site : site;
  objects : (Id.t, target Lazy.t) Hashtbl.t;
  modules : (Id.t, value Lazy.t) Hashtbl.t;
  implementation : value option;  (** Of a module that is written [Module M : T. ... End M]. *)
}

(** Where a structure's declarations go. [path] is innermost first. *)
and site = { path : Id.t list; visibility : visibility }

and visibility =
  | Visible
  | Hidden
  | Visible_in of string  (** Another library, whose export has them. *)

(** What realizes a signature's fields. [root] is the module that was sealed as a whole. *)
type seal = { number : int; root : ModPath.t; behind : value Lazy.t }

let enter site label = { site with path = label :: site.path }
let hide site = { site with visibility = Hidden }
let name_at site label = String.concat "." (List.rev_map Id.to_string (label :: site.path))
let bind path value scope = { scope with bound = By_path.add path value scope.bound }

let member table label = function
  | Structure structure when Hashtbl.mem (table structure) label ->
      Lazy.force (Hashtbl.find (table structure) label)
  | Structure _ | Functor _ -> failwith ("no module in scope has the field " ^ Id.to_string label)

let object_in = member (fun structure -> structure.objects)
let module_in = member (fun structure -> structure.modules)

let new_seal world root behind =
  world.seals <- world.seals + 1;
  { number = world.seals - 1; root; behind }

let seal_within seal label = { seal with behind = lazy (module_in label (Lazy.force seal.behind)) }

let rec is_bound scope (path : ModPath.t) =
  By_path.mem path scope.bound
  || match path with MPdot (parent, _) -> is_bound scope parent | MPfile _ | MPbound _ -> false

let rec lies_in outer (path : ModPath.t) =
  ModPath.equal outer path || match path with MPdot (parent, _) -> lies_in outer parent | MPfile _ | MPbound _ -> false

let foreign name =
  let rec within labels path =
    match Version.path path with
    | Submodule (parent, label) -> within (Id.to_string label :: labels) parent
    | Library library -> Foreign { library = DirPath.to_string library; name = String.concat "." labels }
    | Parameter -> failwith (KerName.to_string name ^ " is not in scope")
  in
  within [ Id.to_string (Version.label name) ] (KerName.modpath name)

(** Rocq does not keep the resolvers deep inside an implementation up to date. A block's name for
    itself is, and an aliased constant is a definition in any case. *)
let name_for_itself (block : Declarations.mutual_inductive_body) =
  match Declareops.dest_recarg block.mind_packets.(0).mind_recargs with
  | Mrec (RecArgInd (name, _)) -> Some (MutInd.canonical name)
  | Mrec (RecArgPrim _) | Norec -> None

let constant_source world name (body : Declarations.constant_body) =
  let registered : Retroknowledge.action -> source option = function
    | Register_type (kind, constant) when KerName.equal (Constant.user constant) name ->
        Some (Primitive_type (CPrimitives.op_or_type_to_string (OT_type kind), body))
    | Register_type _ | Register_ind _ -> None
  in
  List.find_map registered (Version.registered (Vo_file.compiled world.own)) |> Option.default (Constant body)

let is_hidden_axiom = function
  | Local { hidden = true; source = Constant { const_body = Undef _; _ }; realized; _ } ->
      Option.is_empty (Lazy.force realized)
  | Local _ | Foreign _ -> false

(** Whether the stored result of an application lacks something that [redone] has. It does if the
    functor is sealed, or was itself a parameter. Otherwise the application is not redone. *)
let rec lacks_bodies (fields : Stored.fields) redone =
  fields
  |> List.exists @@ function
     | label, Stored.Constant { const_body = Undef _; _ } ->
         (* A failure comes again when the field is written, and makes it unsupported. *)
         (try not (is_hidden_axiom (object_in label (Lazy.force redone))) with Failure _ -> true)
     | label, Module (lazy body) -> (
         match body.implementation with
         | Struct _ | Algebraic _ -> false
         | (Abstract | FullStruct) when Signature.is_functor body -> Signature.is_incomplete body
         | Abstract | FullStruct -> lacks_bodies body.fields (lazy (module_in label (Lazy.force redone))))
     | _ -> false

let rec find_module scope path =
  match (By_path.find_opt path scope.bound, Version.path path) with
  | Some value, _ -> value
  | None, Submodule (parent, label) -> module_in label (find_module scope parent)
  | None, Library name -> foreign_library scope.world name
  | None, Parameter -> failwith (ModPath.to_string path ^ " is not in scope")

and find_object scope name = object_in (Version.label name) (find_module scope (KerName.modpath name))

and canonical_object scope name =
  if is_bound scope (KerName.modpath name) then find_object scope name else foreign name

and foreign_library world name =
  let key = DirPath.to_string name in
  if not (Hashtbl.mem world.libraries key) then
    Hashtbl.add world.libraries key (library world (Visible_in key) (world.load name));
  Hashtbl.find world.libraries key

and library world visibility file =
  let scope = { bound = By_path.empty; world } in
  stored_module scope { path = []; visibility } (ModPath.MPfile (Vo_file.name file)) (Vo_file.body file)

(** The module that [body] describes, where terms call it [path]. *)
and stored_module scope site path (body : Stored.module_) =
  let signature ?implementation seal = structure ?implementation scope site path body.resolver seal body.fields in
  let sealed behind = Some (new_seal scope.world path behind) in
  match body.implementation with
  | _ when Signature.is_functor body -> stored_functor scope site path body
  | Struct (resolver, hidden_fields) ->
      let implementation = structure scope (hide site) path resolver None hidden_fields in
      signature ~implementation (sealed (Lazy.from_val implementation))
  | Algebraic (MENoFunctor expression) ->
      let redone = lazy (evaluate scope (hide site) expression) in
      let is_alias = match expression with MEident _ -> true | MEapply _ | MEwith _ -> false in
      let is_sealed = is_alias || body.is_ascribed || lacks_bodies body.fields redone in
      signature (if is_sealed then sealed redone else None)
  | Algebraic (MEMoreFunctor _) -> failwith "a functor has the type of a structure"
  | Abstract | FullStruct ->
      (* Where a functor is included, Rocq forgets the expressions that mention its parameters. *)
      let original = Mod_subst.mp_of_delta body.resolver path in
      let was_sealed = body.implementation == FullStruct && body.is_ascribed in
      signature
        (if not (ModPath.equal original path) then sealed (lazy (find_module scope original))
         else if was_sealed && Signature.is_incomplete body then
           sealed (lazy (failwith "Rocq drops its implementation where the functor around it is included"))
         else None)

(** Applying it gives its implementation. The signature is stored wherever it is applied. *)
and stored_functor scope site path (body : Stored.module_) =
  let abstract parameter result scope =
    Functor (fun site argument -> result (bind (MPbound parameter) argument scope) site)
  in
  let rec fields parameters resolver inner scope site =
    match parameters with
    | [] -> structure scope site path resolver None inner
    | (parameter, _) :: others -> abstract parameter (fields others resolver inner) scope
  in
  let rec expression parameters (inner : Declarations.module_expression) scope site =
    match (inner, parameters) with
    | MENoFunctor inner, _ -> evaluate scope site inner
    | MEMoreFunctor inner, (parameter, _) :: others -> abstract parameter (expression others inner) scope
    | MEMoreFunctor _, [] -> failwith "a functor has the type of a structure"
  in
  match body.implementation with
  | Algebraic inner -> expression body.parameters inner scope (hide site)
  | Struct (resolver, hidden_fields) -> fields body.parameters resolver hidden_fields scope (hide site)
  | Abstract | FullStruct -> fields body.parameters body.resolver body.fields scope (hide site)

and evaluate scope site : _ Declarations.module_alg_expr -> value = function
  | MEident path -> find_module scope path
  | MEapply (applied, argument) -> (
      match evaluate scope site applied with
      | Functor apply -> apply site (find_module scope argument)
      | Structure _ -> failwith "a structure is applied")
  | MEwith _ -> failwith "a module is constrained as if it were a signature"

and structure ?implementation scope site path resolver seal fields =
  let objects = Hashtbl.create 16 and modules = Hashtbl.create 1 in
  let value = Structure { fields; site; objects; modules; implementation } in
  let scope = bind path value scope in
  let add_object label ~canonical source =
    Hashtbl.replace objects label
      (lazy
        (let name = Version.field_name path label in
         let canonical = canonical name in
         if KerName.equal canonical name then declare scope site seal label (source name)
         else canonical_object scope canonical))
  in
  let resolved = Mod_subst.kn_of_delta resolver in
  let add (label, (field : Stored.field)) =
    match field with
    | Constant body ->
        add_object label ~canonical:resolved (fun name -> constant_source scope.world name body)
    | Block block ->
        let canonical name =
          if site.visibility <> Hidden || Version.is_resolver_of path resolver then resolved name
          else Option.default name (name_for_itself block)
        in
        add_object label ~canonical (fun _ -> Block block)
    | Module body ->
        let origins = lazy (Signature.origins path resolver fields) in
        Hashtbl.replace modules label (lazy (submodule scope site path origins seal label (Lazy.force body)))
  in
  List.iter add fields;
  value

and submodule scope site parent origins seal label (body : Stored.module_) =
  let site = enter site label and path = Version.submodule_path parent label in
  let as_stored () = stored_module scope site path body in
  match (Option.map (fun seal -> seal_within seal label) seal, Signature.is_functor body) with
  | None, false -> as_stored ()
  | (Some _ as seal), false -> structure scope site path body.resolver seal body.fields
  | None, true -> (
      let included = if Signature.is_incomplete body then Lazy.force origins else [] in
      match List.find_map (functor_in scope label) included with Some value -> value | None -> as_stored ())
  | Some seal, true ->
      let is_sibling other = lies_in seal.root other && not (lies_in path other) in
      if not (Signature.mentions ~wanted:is_sibling body) then Lazy.force seal.behind
      else if not (Signature.is_incomplete body) then as_stored ()
      else
        (* Its implementation fits its type only while the seal is open, and a seal never reopens. *)
        let reason = "the type of the functor " ^ ModPath.to_string path ^ " mentions a field of its sealed module" in
        Functor (fun _ _ -> failwith reason)

and functor_in scope label path =
  match find_module scope path with
  | Structure { modules; _ } -> (
      match Option.map Lazy.force (Hashtbl.find_opt modules label) with
      | Some (Functor _) as found -> found
      | Some (Structure _) | None -> None)
  | Functor _ -> None

and declare scope site seal label source =
  let name = name_at site label in
  match site.visibility with
  | Visible_in library -> Foreign { library; name }
  | Visible | Hidden ->
      let realize seal = { seal = seal.number; counterpart = object_in label (Lazy.force seal.behind) } in
      let id = scope.world.declarations in
      scope.world.declarations <- id + 1;
      Local { id; name; hidden = site.visibility = Hidden; source; scope; realized = lazy (Option.map realize seal) }

let new_world ~load own = { own; load; libraries = Hashtbl.create 8; declarations = 0; seals = 0 }
let outside ~load own = { bound = By_path.empty; world = new_world ~load own }

let iter ~load ~declaration ~alias own =
  let rec visit = function
    | Functor _ -> ()
    | Structure { fields; site; implementation; _ } as value ->
        Option.iter visit implementation;
        fields
        |> List.iter @@ fun (label, (field : Stored.field)) ->
           match field with
           | Constant _ | Block _ -> (
               match (object_in label value, site.visibility) with
               | Local local, Hidden -> declaration local
               | Local local, _ when local.name = name_at site label && not local.hidden -> declaration local
               | Foreign _, Hidden -> ()
               | target, _ -> alias (name_at site label) target)
           | Module (lazy body) -> if not (Signature.is_functor body) then visit (module_in label value)
  in
  visit (library (new_world ~load own) Visible own)

(* A canonical name can be out of date where a path means something else inside a seal than outside,
   so it serves only for other libraries, which it saves reading. *)
let resolve scope ~user ~canonical =
  if is_bound scope (KerName.modpath user) then find_object scope user else canonical_object scope canonical

let constant scope name = resolve scope ~user:(Constant.user name) ~canonical:(Constant.canonical name)
let block scope name = resolve scope ~user:(MutInd.user name) ~canonical:(MutInd.canonical name)
let find_constant scope name = try Some (constant scope name) with Failure _ -> None
