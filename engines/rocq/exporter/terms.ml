open Constr

(** [anchored] says that a term holds section variables, so that its node depends on its depth. *)
type added = { index : int; anchored : bool }

(** What the leaves and marks of a term become. *)
type reading = {
  leaf : Constr.t -> Stored_proof.image;
  mark : Sorts.relevance -> Sorts.relevance;
  seen : added By_address.t;  (** By the depth if [anchored], or else by [any_depth]. *)
}

type t = { nodes : Nodes.t; universes : Universes.t; verbatim : reading }

let any_depth = -1

let create nodes universes =
  let leaf term = Stored_proof.Applied (term, [||]) in
  { nodes; universes; verbatim = { leaf; mark = Fun.id; seen = By_address.create 64 } }

let is_leaf term =
  match kind term with Var _ | Sort _ | Const _ | Ind _ | Construct _ -> true | _ -> false

(** [map f items next] passes the results of [f] to [next]. Every call is a tail call. *)
let map f items next =
  let rec from i results =
    if i = Array.length items then next (CArray.rev_of_list results)
    else f items.(i) (fun result -> from (i + 1) (result :: results))
  in
  from 0 []

let closed_image reading leaf =
  match reading.leaf leaf with
  | Applied (head, variables) -> (head, variables)
  | Variable _ -> assert false

let inductive_image reading inductive =
  let head, parameters = closed_image reading (mkIndU inductive) in
  (destInd head, parameters)

let array_instance_image reading instance =
  let qualities, levels = UVars.Instance.to_array instance in
  let image level =
    let sort, _ = closed_image reading (mkSort (Sorts.sort_of_univ (Univ.Universe.make level))) in
    Univ.Level.Set.choose (Sorts.levels (destSort sort))
  in
  UVars.Instance.of_array (qualities, Array.map image levels)

let rec visit terms reading depth term (next : added -> added) =
  let find depth = By_address.find_opt reading.seen (term, depth) in
  match find any_depth with
  | Some added -> next added
  | None -> (
      match find depth with
      | Some added -> next added
      | None ->
          add terms reading depth term @@ fun added ->
          By_address.add reading.seen (term, if added.anchored then depth else any_depth) added;
          next added)

and add terms reading depth term next =
  let anchored = ref false in
  let add_node node = Nodes.add terms.nodes terms.universes node in
  let finish index = next { index; anchored = !anchored } in
  let node node = finish (add_node node) in
  let under binders subterm next =
    visit terms reading (depth + binders) subterm @@ fun added ->
    if added.anchored then anchored := true;
    next added.index
  in
  let sub = under 0 in
  let verbatim subterm next = visit terms terms.verbatim 0 subterm (fun added -> next added.index) in
  let variable index =
    anchored := true;
    add_node (Rel (depth + index))
  in
  let binder = Context.map_annot_relevance reading.mark in
  let clause (binders, body) next = under (Array.length binders) body (fun body -> next (binders, body)) in
  let functions (binders, types, bodies) next =
    map sub types @@ fun types ->
    map (under (Array.length binders)) bodies @@ fun bodies -> next (Array.map binder binders, types, bodies)
  in
  let apply head arguments = if Array.length arguments = 0 then finish head else node (App (head, arguments)) in
  (* As in Rocq, the head of an application is never one itself. *)
  let apply_leaf leaf arguments =
    map sub arguments @@ fun arguments ->
    match reading.leaf leaf with
    | Variable index -> apply (variable index) arguments
    | Applied (image, variables) ->
        let head, inlined = decompose_app image in
        verbatim head @@ fun head ->
        map verbatim inlined @@ fun inlined ->
        apply head (Array.concat [ inlined; Array.map variable variables; arguments ])
  in
  let replaces = reading != terms.verbatim in
  match kind term with
  | _ when replaces && is_leaf term -> apply_leaf term [||]
  | App (head, arguments) when replaces && is_leaf head -> apply_leaf head arguments
  | App (head, arguments) -> sub head @@ fun head -> map sub arguments (apply head)
  | Cast (value, how, type_) -> sub value @@ fun value -> sub type_ @@ fun type_ -> node (Cast (value, how, type_))
  | Prod (name, domain, body) ->
      sub domain @@ fun domain -> under 1 body @@ fun body -> node (Prod (binder name, domain, body))
  | Lambda (name, domain, body) ->
      sub domain @@ fun domain -> under 1 body @@ fun body -> node (Lambda (binder name, domain, body))
  | LetIn (name, value, type_, body) ->
      sub type_ @@ fun type_ ->
      sub value @@ fun value -> under 1 body @@ fun body -> node (LetIn (name, value, type_, body))
  | Case (info, instance, parameters, (return, relevance), _, scrutinee, branches) ->
      let (ci_ind, instance), variables = inductive_image reading (info.ci_ind, instance) in
      map sub parameters @@ fun parameters ->
      clause return @@ fun return ->
      sub scrutinee @@ fun scrutinee ->
      map clause branches @@ fun branches ->
      let parameters = Array.append (Array.map variable variables) parameters in
      let return = (return, reading.mark relevance) in
      node (Case ({ info with ci_ind }, instance, parameters, return, NoInvert, scrutinee, branches))
  | Fix (which, block) -> functions block @@ fun block -> node (Fix (which, block))
  | CoFix (which, block) -> functions block @@ fun block -> node (CoFix (which, block))
  | Proj (projection, relevance, record) ->
      let ((block, _), _), _ = inductive_image reading (Names.Projection.inductive projection, UVars.Instance.empty) in
      sub record @@ fun record ->
      node (Proj (Names.Projection.map (fun _ -> block) projection, reading.mark relevance, record))
  | Array (instance, items, default, type_) ->
      sub type_ @@ fun type_ ->
      sub default @@ fun default ->
      map sub items @@ fun items -> node (Array (array_instance_image reading instance, items, default, type_))
  | (Rel _ | Var _ | Meta _ | Sort _ | Const _ | Ind _ | Construct _ | Int _ | Float _ | String _) as leaf -> node leaf
  | Evar (name, _) -> node (Evar (name, SList.empty))

let term terms root = (visit terms terms.verbatim 0 root Fun.id).index

let proof terms stored =
  let reading = { leaf = Stored_proof.leaf stored; mark = Stored_proof.mark stored; seen = By_address.create 64 } in
  let abstract body (variable : rel_declaration) =
    Nodes.add terms.nodes terms.universes
      (match variable with
      | LocalAssum (name, type_) -> Lambda (name, term terms type_, body)
      | LocalDef (name, value, type_) ->
          let type_ = term terms type_ in
          LetIn (name, term terms value, type_, body))
  in
  let body = visit terms reading 0 (Stored_proof.term stored) Fun.id in
  List.fold_left abstract body.index (Stored_proof.section_context stored)
