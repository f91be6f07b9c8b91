open Names
open Stored

let is_functor body = not (List.is_empty body.parameters)

let rec is_incomplete body =
  let lacks_a_body = function
    | _, Constant { const_body = Undef _; _ } -> true
    | _, Module (lazy body) -> is_incomplete body
    | _ -> false
  in
  match body.implementation with
  | Struct _ | Algebraic _ -> false
  | Abstract | FullStruct -> List.exists lacks_a_body body.fields

let mentions ~wanted body =
  let seen = By_address.create 16 in
  let is_wanted name = wanted (KerName.modpath name) in
  let rec in_term term =
    if By_address.mem seen (term, 0) then false
    else begin
      By_address.add seen (term, 0) ();
      match Constr.kind term with
      | Const (name, _) -> is_wanted (Constant.canonical name)
      | Ind ((name, _), _) | Construct (((name, _), _), _) -> is_wanted (MutInd.canonical name)
      | _ -> Constr.fold (fun found subterm -> found || in_term subterm) false term
    end
  in
  let in_type (type_ : Declarations.one_inductive_body) =
    List.exists (Context.Rel.Declaration.exists in_term) type_.mind_arity_ctxt
    || Array.exists in_term type_.mind_user_lc
  in
  let rec in_module body =
    List.exists (fun (_, (lazy parameter)) -> in_module parameter) body.parameters
    || List.exists (fun (_, field) -> in_field field) body.fields
  and in_field = function
    | Constant { const_type; const_body = Def value; _ } -> in_term const_type || in_term value
    | Constant { const_type; _ } -> in_term const_type
    | Block block -> Array.exists in_type block.mind_packets
    | Module (lazy body) -> in_module body
  in
  in_module body

let origins path resolver fields =
  let origin = function
    | label, (Constant _ | Block _) ->
        Some (KerName.modpath (Mod_subst.kn_of_delta resolver (Version.field_name path label)))
    | label, Module (lazy { implementation = Algebraic (MENoFunctor (MEident original)); _ }) -> (
        match Version.path original with
        | Submodule (parent, label') when Id.equal label label' -> Some parent
        | _ -> None)
    | _, Module _ -> None
  in
  List.filter_map origin fields |> List.sort_uniq ModPath.compare |> List.filter (Fun.negate (ModPath.equal path))
