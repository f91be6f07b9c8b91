(** The walk over a library's modules, and the rules that need the whole library. *)

open Names
open Declarations
open! Mod_declarations
open Shape

(** Whether other modules can be compared with this one. *)
type role = Signature | Implementation

type walk = {
  library : Vo_file.t;
  of_term : Constr.t -> trait list;
  visited : structure_body -> role list ref;
  mutable traits : (trait * string) list;  (** With the definition that holds each. *)
  mutable labels_in_signatures : Id.Set.t;  (** Of inductive types. *)
  mutable implemented_with_let : (Id.t * string) list;
}

let note walk name traits = List.iter (fun trait -> walk.traits <- (trait, name) :: walk.traits) traits

(** The traits of types and transparent bodies: all but the inside of a [Qed]. *)
let of_visible walk terms =
  Term_shapes.when_compiled (List.fold_left (fun acc t -> union acc (walk.of_term t)) [] terms)

let of_flags flags =
  let checked = flags.check_guarded && flags.check_positive && flags.check_universes in
  select [ ((not checked) || flags.impredicative_set, Refused Unsafe_flag) ]

let of_constant walk label constant =
  let of_body =
    match constant.const_body with
    | Undef _ | Primitive _ -> []
    | Symbol _ -> [ Refused Unsafe_flag ]
    | Def body -> of_visible walk [ body ]
    | OpaqueDef opaque ->
        let section = Term.it_mkLambda_or_LetIn Constr.mkProp (Vo_file.section_context opaque) in
        of_visible walk [ section ] @ Option.cata walk.of_term [] (Vo_file.proof walk.library opaque)
  in
  let traits = union of_body (of_visible walk [ constant.const_type ]) in
  of_flags constant.const_typing_flags
  @ if Term_shapes.is_sprop_scheme label then List.filter (( <> ) Uses_sprop) traits else traits

let visit_inductive walk role name label block =
  note walk name (of_flags block.mind_typing_flags);
  note walk name (Inductive_shapes.of_block block);
  note walk name (of_visible walk (Inductive_shapes.terms block));
  if role = Signature then walk.labels_in_signatures <- Id.Set.add label walk.labels_in_signatures;
  if Inductive_shapes.has_let block then
    match role with
    | Signature -> note walk name [ Refused Let_in_signature ]
    | Implementation -> walk.implemented_with_let <- (label, name) :: walk.implemented_with_let

let rec of_application walk = function
  | MEident _ -> []
  | MEapply (head, argument) ->
      select [ (Term_shapes.holds_false_axiom argument, Refused False_shift_axiom) ]
      @ of_application walk head
  | MEwith (base, WithMod _) -> of_application walk base
  | MEwith (base, WithDef (_, (term, _))) -> of_visible walk [ term ] @ of_application walk base

let rec of_expression walk = function
  | MENoFunctor application -> of_application walk application
  | MEMoreFunctor body -> of_expression walk body

let rec visit_field walk role path (label, field) =
  let name = path ^ "." ^ Id.to_string label in
  match field with
  | SFBconst constant -> note walk name (of_constant walk label constant)
  | SFBmind block -> visit_inductive walk role name label block
  | SFBrules _ -> note walk name [ Refused Unsafe_flag ]
  | SFBmodule body -> visit_module walk role name body
  | SFBmodtype body -> visit_module_type walk name body

and visit_structure walk role path fields =
  let roles = walk.visited fields in
  if not (List.mem role !roles) then begin
    roles := role :: !roles;
    List.iter (visit_field walk role path) fields
  end

and visit_functor walk role path = function
  | NoFunctor fields -> visit_structure walk role path fields
  | MoreFunctor (parameter, typ, body) ->
      visit_module_type walk (path ^ "." ^ Id.to_string (MBId.to_id parameter)) typ;
      visit_functor walk role path body

and visit_module_type walk path typ =
  Option.iter (fun expression -> note walk path (of_expression walk expression)) (mod_type_alg typ);
  visit_functor walk Signature path (mod_type typ)

and visit_module walk role path body =
  let is_sealed =
    match mod_expr body with
    | FullStruct -> false
    | Abstract -> true
    | Struct (_, fields) ->
        visit_structure walk role path fields;
        true
    | Algebraic expression ->
        note walk path (of_expression walk expression);
        Option.has_some (mod_type_alg body)
  in
  if is_sealed then visit_module_type walk path (module_type_of_module body)
  else visit_functor walk role path (mod_type body)

(** The libraries that state the false axiom's true consequences, or repeat it. *)
let may_name_false_axiom library =
  List.mem library [ "Stdlib.Numbers.Cyclic.Int63.Sint63"; "Stdlib.micromega.ZifySint63" ]

(** The shapes in a library, each with a definition that holds it, in the order met. *)
let of_library (library : Vo_file.t) =
  let walk =
    {
      library;
      of_term = Term_shapes.scanner ();
      visited = By_address.memoize (fun _ _ -> ref []);
      traits = [];
      labels_in_signatures = Id.Set.empty;
      implemented_with_let = [];
    }
  in
  let path = DirPath.to_string library.name in
  visit_module walk Implementation path library.body;
  (* Subtyping pairs fields by label, and a [let] on either side goes unnoticed. *)
  walk.implemented_with_let
  |> List.iter (fun (label, name) ->
         if Id.Set.mem label walk.labels_in_signatures then note walk name [ Refused Let_in_signature ]);
  (* Under a match that binds a [let], conversion reads the wrong variable's relevance
     (22378). That is harmless while every variable is relevant. *)
  let uses_sprop = List.mem_assoc Uses_sprop walk.traits in
  List.rev walk.traits
  |> List.filter_map (fun (trait, name) ->
         match trait with
         | Refused False_shift_axiom when may_name_false_axiom path -> None
         | Refused shape -> Some (shape, name)
         | Inductive_with_let when uses_sprop -> Some (Let_beside_sprop, name)
         | Inductive_with_let | Uses_sprop | Disguised_alias | Cofix_with_open_type -> None)
