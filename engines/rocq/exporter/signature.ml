open Names
open Mod_declarations

let rec result : module_signature -> structure_body = function
  | MoreFunctor (_, _, signature) -> result signature
  | NoFunctor fields -> fields

let rec is_incomplete body =
  let lacks_a_body = function
    | _, Declarations.SFBconst { const_body = Undef _; _ } -> true
    | _, SFBmodule body -> is_incomplete body
    | _ -> false
  in
  match mod_expr body with
  | Struct _ | Algebraic _ -> false
  | Abstract | FullStruct -> List.exists lacks_a_body (result (mod_type body))

let mentions ~wanted signature =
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
    in_term type_.mind_user_arity || Array.exists in_term type_.mind_user_lc
  in
  let rec in_signature : module_signature -> bool = function
    | MoreFunctor (_, parameter, result) -> in_signature (mod_type parameter) || in_signature result
    | NoFunctor fields -> List.exists (fun (_, field) -> in_field field) fields
  and in_field : structure_field_body -> bool = function
    | SFBconst { const_type; const_body = Def value; _ } -> in_term const_type || in_term value
    | SFBconst { const_type; _ } -> in_term const_type
    | SFBmind block -> Array.exists in_type block.mind_packets
    | SFBmodule body -> in_signature (mod_type body)
    | SFBmodtype _ | SFBrules _ -> false
  in
  in_signature signature

let origins path resolver fields =
  let origin (label, (field : structure_field_body)) =
    match field with
    | SFBconst _ | SFBmind _ ->
        Some (KerName.modpath (Mod_subst.kn_of_delta resolver (KerName.make path label)))
    | SFBmodule body -> (
        match mod_expr body with
        | Algebraic (MENoFunctor (MEident (MPdot (parent, label')))) when Id.equal label label' -> Some parent
        | _ -> None)
    | SFBmodtype _ | SFBrules _ -> None
  in
  List.filter_map origin fields |> ModPath.Set.of_list |> ModPath.Set.remove path |> ModPath.Set.elements
