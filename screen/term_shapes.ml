(** The shapes that stand in terms. Numbers in brackets are Rocq's issues. *)

open Names
open Constr
open Shape

(** Questions about subterms, whose answers are kept for a whole library. *)
type queries = { is_open : constr -> bool; returned_variable : constr -> int option }

let head term = match kind term with App (head, _) -> head | _ -> term
let is_irrelevant binder = not (Sorts.relevance_equal binder.Context.binder_relevance Relevant)

(** Whether [body] is written as [count] functions, with only casts and [let]s between.
    Otherwise the guard checker reduces it, in the wrong context (21839). *)
let rec has_binders count body =
  count = 0
  ||
  match kind body with
  | Lambda (_, _, body) -> has_binders (count - 1) body
  | LetIn (_, _, _, body) | Cast (body, _, _) -> has_binders count body
  | _ -> false

(** The guard checker takes the n-th binder of a body for its n-th parameter, even if
    it is a [let]. A recursive call that passes that binder in n-th place then seems to
    leave the parameter unchanged (22382). *)
let passes_let_as_parameter ~functions decreasing body =
  let passed_in_place place depth term =
    match kind term with
    | App (head, arguments) when place < Array.length arguments -> (
        match kind head with
        | Rel callee ->
            depth < callee && callee <= depth + functions && isRelN (depth - place) arguments.(place)
        | _ -> false)
    | _ -> false
  in
  (* Only the first [let] matters: the unchanged parameters must form a prefix. *)
  let rec from place rest =
    place < decreasing
    &&
    match kind rest with
    | Lambda (_, _, rest) -> from (place + 1) rest
    | Cast (rest, _, _) -> from place rest
    | LetIn _ -> Subterms.exists (passed_in_place place) body
    | _ -> false
  in
  from 0 body

let of_fix decreasing (names, _, bodies) =
  let some_body test = Array.exists2 test decreasing bodies in
  select
    [
      (some_body (fun n body -> not (has_binders (n + 1) body)), Refused Fix_without_binders);
      ( some_body (passes_let_as_parameter ~functions:(Array.length bodies)),
        Refused Let_as_recursive_argument );
      (Array.exists is_irrelevant names, Uses_sprop);
    ]

let rec conclusion typ =
  match kind typ with
  | Prod (_, _, typ) | LetIn (_, _, _, typ) | Cast (typ, _, _) -> conclusion typ
  | _ -> typ

(** The inductive type that [typ] returns, if that shows without reduction. *)
let evident_result typ =
  match kind (head (conclusion typ)) with
  | Ind (inductive, _) -> Some inductive
  | _ -> None

(** A cofixpoint's type is reduced with its variables shifted, which is wrong where
    one of them then names a [let] (22386). *)
let is_open_and_unreduced queries typ = Option.is_empty (evident_result typ) && queries.is_open typ

(** Inside another cofixpoint, all the bodies of a mutual one are checked against one
    type (22389). The outer call may arrive by unfolding, through any free variable
    but those of the types, where it is forbidden. *)
let can_carry_outer_call types bodies =
  let same_result a b =
    match (evident_result a, evident_result b) with
    | Some a, Some b -> Ind.CanOrd.equal a b
    | _ -> false
  in
  Array.length bodies > 1
  && (not (Array.for_all (same_result types.(0)) types))
  && not
       (Int.Set.subset
          (Subterms.free_variables ~binders:(Array.length bodies) bodies)
          (Subterms.free_variables types))

let of_cofix queries (names, types, bodies) =
  select
    [
      (Array.exists (is_open_and_unreduced queries) types, Cofix_with_open_type);
      (can_carry_outer_call types bodies, Refused Open_mutual_cofix);
      (Array.exists is_irrelevant names, Uses_sprop);
    ]

(** After an argument that is a function, the guard checker reads the rest of a return
    clause with shifted variables. It may then take a [let] for the type of a later
    argument, and miss that the match changes that type (22763). *)
let takes_argument_of_variable_type (indices, return) =
  let rec scan ~depth ~after_let ~after_function typ =
    let scan = scan ~depth:(depth + 1) in
    match kind typ with
    | LetIn (_, _, _, rest) -> scan ~after_let:true ~after_function rest
    | Prod (_, domain, rest) ->
        let is_at_risk =
          match kind (head domain) with
          | Rel index -> after_let || (depth < index && index <= depth + Array.length indices)
          | _ -> false
        in
        (after_function && is_at_risk)
        || scan ~after_let ~after_function:(after_function || isProd domain) rest
    | _ -> false
  in
  scan ~depth:0 ~after_let:false ~after_function:false return

(** The virtual machine confuses the parts of a mutual fixpoint when it compares one
    with a [fun] (22651). *)
let equates_functions typ =
  match decompose_app (conclusion typ) with
  | head, [| carrier; _; _ |] when isProd carrier -> (
      match kind head with
      | Ind ((block, _), _) -> KerName.to_string (MutInd.canonical block) = "Corelib.Init.Logic.eq"
      | _ -> false)
  | _ -> false

(** The values that a [let] or a redex binds, innermost first, and the term under them. *)
let bindings term =
  let rec apply values body arguments =
    match (kind body, arguments) with
    | _, [] -> Some (values, body)
    | Lambda (_, _, body), value :: arguments -> apply (value :: values) body arguments
    | _ -> None
  in
  match kind term with
  | LetIn (_, value, _, body) -> Some ([ value ], body)
  | App (head, arguments) when isLambda head -> apply [] head (Array.to_list arguments)
  | _ -> None

(** Makes a function that tells which free variable, if any, a term returns once its
    [let]s and redexes are gone. *)
let variable_finder () =
  By_address.memoize (fun returned term ->
      match (kind term, bindings term) with
      | Rel index, _ -> Some index
      | Cast (value, _, _), _ -> returned value
      | _, None -> None
      | _, Some (values, body) ->
          Option.bind (returned body) (fun index ->
              match List.nth_opt values (index - 1) with
              | Some value -> returned value
              | None -> Some (index - List.length values)))

(** The bytecode compiler erases a [let] that renames a variable, unless another [let]
    hides the variable. It then merges stack copies that overlap (22930). *)
let rec is_disguised_alias queries value =
  match kind value with
  | Cast (value, _, _) -> is_disguised_alias queries value
  | _ -> Option.has_some (bindings value) && Option.has_some (queries.returned_variable value)

(** An array that reduction carries under a binder keeps its old variable indices (22772). *)
let is_open_array queries term =
  match kind term with
  | Array (_, items, default, _) -> queries.is_open default || Array.exists queries.is_open items
  | _ -> false

(** Whether applying [head] can put an argument under a binder. *)
let can_substitute head =
  match kind head with
  | Const (constant, _) -> ModPath.to_string (Constant.modpath constant) <> "Corelib.Array.PrimArray"
  | Ind _ | Construct _ -> false
  | _ -> true

let of_bound_values queries values =
  select
    [
      (List.exists (is_disguised_alias queries) values, Disguised_alias);
      (List.exists (is_open_array queries) values, Refused Open_array_as_argument);
    ]

let of_application queries term head arguments =
  match bindings term with
  | Some (values, _) -> of_bound_values queries values
  | None when Array.exists (is_open_array queries) arguments && can_substitute head ->
      [ Refused Open_array_as_argument ]
  | None -> []

(** Reduction and the virtual machine disagree on the length of a longer literal (22716). *)
let is_oversized items = Uint63.lt Parray.max_length (Uint63.of_int (Array.length items))

(** The axiom on [asr] is false for long shifts (22462), and one instance repeats it. *)
let false_axioms =
  [
    ("Corelib.Numbers.Cyclic.Int63.Sint63Axioms", "asr_spec");
    ("Stdlib.micromega.ZifySint63", "Op_asr");
  ]

let holds_false_axiom path = List.mem_assoc (ModPath.to_string path) false_axioms

(** Rocq derives one for each inductive type, so only its use counts as a use of SProp. *)
let is_sprop_scheme label = String.ends_with ~suffix:"_sind" (Id.to_string label)

let of_constant constant =
  let path, label = KerName.repr (Constant.canonical constant) in
  let is_it (library, name) = String.equal name (Id.to_string label) && library = ModPath.to_string path in
  if is_sprop_scheme label then [ Uses_sprop ]
  else if List.exists is_it false_axioms then [ Refused False_shift_axiom ]
  else []

let binds_let case = case.ci_cstr_ndecls <> case.ci_cstr_nargs

let of_case case clause inversion branches =
  let binds_irrelevant (binders, _) = Array.exists is_irrelevant binders in
  select
    [
      (* Inversion on a type with a constructor is definitional UIP. *)
      (inversion <> NoInvert && Array.length branches > 0, Refused Unsafe_flag);
      (takes_argument_of_variable_type clause, Refused Match_argument_of_variable_type);
      (binds_let case, Inductive_with_let);
      (binds_irrelevant clause || Array.exists binds_irrelevant branches, Uses_sprop);
    ]

(** The traits of the root of a term. *)
let of_root queries term =
  match kind term with
  | App (head, arguments) -> of_application queries term head arguments
  | LetIn (_, value, _, _) -> of_bound_values queries [ value ]
  | Fix ((decreasing, _), functions) -> of_fix decreasing functions
  | CoFix (_, functions) -> of_cofix queries functions
  | Case (case, _, _, (clause, _), inversion, _, branches) -> of_case case clause inversion branches
  | Const (constant, _) -> of_constant constant
  | Cast (_, (VMcast | NATIVEcast), typ) when equates_functions typ -> [ Refused Vm_cast_of_functions ]
  | Array (_, items, _, _) when is_oversized items -> [ Refused Oversized_array ]
  | (Lambda (binder, _, _) | Prod (binder, _, _)) when is_irrelevant binder -> [ Uses_sprop ]
  | _ -> []

(** The subterms in the scope of a [let] that the root may bind. A match does not show
    whether its type's indices have one. *)
let under_let term =
  match kind term with
  | LetIn (_, _, _, body) -> [ body ]
  | Case (case, _, _, ((_, return), _), _, _, branches) ->
      return :: (if binds_let case then List.map snd (Array.to_list branches) else [])
  | _ -> []

let is_vm_cast term =
  match kind term with Cast (_, (VMcast | NATIVEcast), _) -> true | _ -> false

(** The traits of a term that the virtual machine can be made to compile. *)
let when_compiled =
  List.map (function Disguised_alias -> Refused Variable_behind_unused_let | trait -> trait)

(** Makes a function that gives the traits of a term and all its subterms. *)
let scanner () =
  let queries = { is_open = Subterms.openness (); returned_variable = variable_finder () } in
  let has_open_cofix = List.mem Cofix_with_open_type in
  By_address.memoize (fun traits term ->
      (* Most subterms are leaves, which are quicker to look at than to look up. *)
      let traits sub = if Subterms.is_leaf sub then of_root queries sub else traits sub in
      match Subterms.fold (fun acc _ sub -> union acc (traits sub)) (of_root queries term) term with
      | [] -> []
      | found when is_vm_cast term -> when_compiled found
      | found when List.exists (fun sub -> has_open_cofix (traits sub)) (under_let term) ->
          union found [ Refused Cofix_type_behind_let ]
      | found -> found)
