open Constr

let pick random items = items.(Random.State.int random (Array.length items))
let rec subterms found term = fold subterms (term :: found) term

let swapped random items =
  let copy = Array.copy items in
  let first = Random.State.int random (Array.length items) and second = Random.State.int random (Array.length items) in
  copy.(first) <- items.(second);
  copy.(second) <- items.(first);
  copy

let flip : Sorts.relevance -> Sorts.relevance = function Relevant -> Irrelevant | _ -> Relevant
let flip_binder (binder : _ binder_annot) = { binder with binder_relevance = flip binder.binder_relevance }

let other_instance random levels instance =
  let qualities, own = UVars.Instance.to_array instance in
  let sometimes other item = if Random.State.int random 3 = 0 then pick random other else item in
  UVars.Instance.of_array
    (Array.map (sometimes Sorts.Quality.[| qsprop; qprop; qtype |]) qualities, Array.map (sometimes levels) own)

(** The changes that suit [term], which lies under [depth] binders. *)
let changes env random ~levels ~closed depth term =
  let any_variable () = if depth = 0 then term else mkRel (1 + Random.State.int random depth) in
  let instance = other_instance random levels in
  match kind term with
  | Rel index -> [| any_variable; (fun () -> mkRel (max 1 (index - 1))); (fun () -> mkRel (min depth (index + 1))) |]
  | Sort _ ->
      [|
        (fun () -> pick random [| mkSProp; mkProp; mkSet |]);
        (fun () -> mkType (Univ.Universe.make (pick random levels)));
        (fun () -> mkType (Univ.Universe.super (Univ.Universe.make (pick random levels))));
      |]
  | Const (name, own) -> [| (fun () -> mkConstU (name, instance own)); (fun () -> pick random closed) |]
  | Ind (name, own) -> [| (fun () -> mkIndU (name, instance own)); (fun () -> pick random closed) |]
  | Construct ((type_, index), own) ->
      let count = Array.length (snd (Inductive.lookup_mind_specif env type_)).mind_consnames in
      [|
        (fun () -> mkConstructU ((type_, 1 + Random.State.int random count), own));
        (fun () -> mkConstructU ((type_, index), instance own));
      |]
  | App (head, arguments) ->
      [|
        (fun () -> mkApp (head, swapped random arguments));
        (fun () -> mkApp (head, Array.sub arguments 0 (Array.length arguments - 1)));
        (fun () -> pick random arguments);
        any_variable;
      |]
  | Lambda (binder, domain, body) ->
      [| (fun () -> mkLambda (flip_binder binder, domain, body)); (fun () -> mkProd (binder, domain, body)) |]
  | Prod (binder, domain, body) ->
      [| (fun () -> mkProd (flip_binder binder, domain, body)); (fun () -> Vars.subst1 domain body) |]
  | LetIn (binder, value, type_, body) -> [| (fun () -> mkApp (mkLambda (binder, type_, body), [| value |])) |]
  | Cast (inner, _, _) -> [| (fun () -> inner) |]
  | Case (info, own, parameters, (motive, mark), inversion, scrutinee, branches) ->
      let case ?(own = own) ?(mark = mark) ?(scrutinee = scrutinee) branches () =
        mkCase (info, own, parameters, (motive, mark), inversion, scrutinee, branches)
      in
      [|
        case (if branches = [||] then branches else swapped random branches);
        case ~own:(instance own) branches;
        case ~mark:(flip mark) branches;
        case ~scrutinee:(any_variable ()) branches;
      |]
  | Fix ((decreasing, which), functions) ->
      [|
        (fun () -> mkFix ((Array.map (fun index -> Random.State.int random (index + 2)) decreasing, which), functions));
        (fun () -> mkFix ((decreasing, Random.State.int random (Array.length decreasing)), functions));
        (fun () -> mkCoFix (which, functions));
      |]
  | CoFix (which, ((names, _, _) as functions)) -> [| (fun () -> mkFix ((Array.map (fun _ -> 0) names, which), functions)) |]
  | Proj (_, _, record) -> [| (fun () -> record); any_variable |]
  | Int value -> [| (fun () -> mkInt (Uint63.add value Uint63.one)) |]
  | Var _ | Meta _ | Evar _ | Float _ | String _ | Array _ -> [| any_variable |]

let mutate env random ~donor term =
  let own = subterms [] term in
  let is_global term = isConst term || isInd term in
  let is_monomorphic term = Univ.Level.Set.is_empty (Vars.universes_of_constr term) in
  let closed = List.filter is_global own @ List.filter (fun it -> is_global it && is_monomorphic it) (subterms [] donor) in
  let closed = Array.of_list (mkProp :: closed) in
  let global = Univ.Level.Set.filter (fun level -> Univ.Level.var_index level = None) (Vars.universes_of_constr donor) in
  let levels = Array.of_list (Univ.Level.set :: Univ.Level.Set.(elements (union global (Vars.universes_of_constr term)))) in
  (* Each kind of node is as likely as any other, or the rare ones would hardly ever change. *)
  let tag term = Obj.tag (Obj.repr (kind term)) in
  let wanted = pick random (Array.of_list (List.sort_uniq Int.compare (List.map tag own))) in
  let left = ref (Random.State.int random (List.length (List.filter (fun it -> tag it = wanted) own))) in
  let rec visit depth term =
    if tag term = wanted then decr left;
    if tag term = wanted && !left = -1 then pick random (changes env random ~levels ~closed depth term) ()
    else if !left < 0 then term
    else map_with_binders succ visit depth term
  in
  let mutant = visit 0 term in
  if Stdlib.compare mutant term = 0 then None else Some mutant
