(** The shapes that stand in terms. Numbers in brackets are Rocq's issues. *)

open Names
open Constr
open Shape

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

let of_fix decreasing bodies =
  let some_body test = Array.exists2 test decreasing bodies in
  select
    [
      (some_body (fun n body -> not (has_binders (n + 1) body)), Refused Fix_without_binders);
      ( some_body (passes_let_as_parameter ~functions:(Array.length bodies)),
        Refused Let_as_recursive_argument );
    ]

let rec conclusion typ =
  match kind typ with
  | Prod (_, _, typ) | LetIn (_, _, _, typ) | Cast (typ, _, _) -> conclusion typ
  | _ -> typ

(** The inductive type that [typ] returns, if that shows without reduction. *)
let evident_result typ =
  match kind (fst (decompose_app (conclusion typ))) with
  | Ind (inductive, _) -> Some inductive
  | _ -> None

(** A cofixpoint's type is reduced with its variables shifted, which is wrong where
    one of them then names a [let] (22386). *)
let is_open_and_unreduced typ =
  Option.is_empty (evident_result typ) && not (Int.Set.is_empty (Subterms.free_variables [| typ |]))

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

let of_cofix types bodies =
  select
    [
      (Array.exists is_open_and_unreduced types, Cofix_with_open_type);
      (can_carry_outer_call types bodies, Refused Open_mutual_cofix);
    ]

(** After an argument that is a function, the guard checker reads the rest of a return
    clause with shifted variables, and may take a [let] for the type of a later argument
    (22763). *)
let has_let_before_arguments return =
  let rec scan ~after_let ~after_function typ =
    match kind typ with
    | LetIn (_, _, _, typ) -> scan ~after_let:true ~after_function typ
    | Prod (_, domain, typ) ->
        (after_function && isRel (fst (decompose_app domain)))
        || (after_let && scan ~after_let ~after_function:(after_function || isProd domain) typ)
    | _ -> false
  in
  scan ~after_let:false ~after_function:false return

(** The virtual machine confuses the parts of a mutual fixpoint when it compares one
    with a [fun] (22651). *)
let equates_functions typ =
  match decompose_app (conclusion typ) with
  | head, [| carrier; _; _ |] when isProd carrier -> (
      match kind head with
      | Ind ((block, _), _) -> KerName.to_string (MutInd.canonical block) = "Corelib.Init.Logic.eq"
      | _ -> false)
  | _ -> false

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
  let is_it (library, name) = name = Id.to_string label && library = ModPath.to_string path in
  select
    [
      (is_sprop_scheme label, Uses_sprop);
      (List.exists is_it false_axioms, Refused False_shift_axiom);
    ]

let is_irrelevant binder = not (Sorts.relevance_equal binder.Context.binder_relevance Relevant)
let binds_let case = case.ci_cstr_ndecls <> case.ci_cstr_nargs

let of_case case (indices, return) inversion branches =
  let binds_irrelevant (binders, _) = Array.exists is_irrelevant binders in
  select
    [
      (* Inversion on a type with a constructor is definitional UIP. *)
      (inversion <> NoInvert && Array.length branches > 0, Refused Unsafe_flag);
      (has_let_before_arguments return, Refused Let_before_match_arguments);
      (binds_let case, Inductive_with_let);
      (binds_irrelevant (indices, return) || Array.exists binds_irrelevant branches, Uses_sprop);
    ]

(** The traits of the root of a term. *)
let of_root term =
  match kind term with
  | Fix ((decreasing, _), (_, _, bodies)) -> of_fix decreasing bodies
  | CoFix (_, (_, types, bodies)) -> of_cofix types bodies
  | Case (case, _, _, (return, _), inversion, _, branches) -> of_case case return inversion branches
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

(** Makes a function that gives the traits of a term and all its subterms. *)
let scanner () =
  By_address.memoize (fun traits term ->
      let found = Subterms.fold (fun acc _ sub -> union acc (traits sub)) (of_root term) term in
      let has_open_cofix = List.mem Cofix_with_open_type in
      if has_open_cofix found && List.exists (fun sub -> has_open_cofix (traits sub)) (under_let term)
      then union found [ Refused Cofix_type_behind_let ]
      else found)
