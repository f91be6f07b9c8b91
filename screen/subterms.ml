(** Traversals that visit a shared subterm once. *)

open Constr

(** Folds over the direct subterms, each with the number of binders above it.
    The match is exhaustive, so that a new kind of term breaks the build. *)
let fold f acc term =
  let all binders acc terms = Array.fold_left (fun acc t -> f acc binders t) acc terms in
  let under acc (names, body) = f acc (Array.length names) body in
  match kind term with
  | Rel _ | Var _ | Sort _ | Const _ | Ind _ | Construct _ | Int _ | Float _ | String _ -> acc
  | Meta _ | Evar _ -> failwith "a term has a hole"
  | Cast (value, _, typ) -> f (f acc 0 value) 0 typ
  | Prod (_, domain, body) | Lambda (_, domain, body) -> f (f acc 0 domain) 1 body
  | LetIn (_, value, typ, body) -> f (f (f acc 0 value) 0 typ) 1 body
  | App (head, arguments) -> all 0 (f acc 0 head) arguments
  | Proj (_, _, record) -> f acc 0 record
  | Array (_, items, default, typ) -> f (f (all 0 acc items) 0 default) 0 typ
  | Fix (_, (_, types, bodies)) | CoFix (_, (_, types, bodies)) ->
      all (Array.length bodies) (all 0 acc types) bodies
  | Case (_, _, parameters, (return, _), inversion, scrutinee, branches) ->
      let indices = match inversion with NoInvert -> [||] | CaseInvert { indices } -> indices in
      let acc = all 0 (all 0 (f acc 0 scrutinee) parameters) indices in
      Array.fold_left under (under acc return) branches

let is_leaf term =
  match kind term with Rel _ | Sort _ | Const _ | Ind _ | Construct _ -> true | _ -> false

(** Whether [test depth subterm] holds somewhere in [term], where [depth] counts the
    binders above the subterm. *)
let exists test term =
  let depths_seen = By_address.memoize (fun _ _ -> ref Int.Set.empty) in
  let rec search depth term =
    let seen = depths_seen term in
    (not (Int.Set.mem depth !seen))
    && begin
         seen := Int.Set.add depth !seen;
         test depth term
         || fold (fun found binders sub -> found || search (depth + binders) sub) false term
       end
  in
  search 0 term

(** The indices of the free variables of [terms], as seen from outside [binders] binders. *)
let free_variables ?(binders = 0) terms =
  let outside binders indices =
    if binders = 0 then indices
    else Int.Set.filter_map (fun i -> if i > binders then Some (i - binders) else None) indices
  in
  let free =
    By_address.memoize (fun free term ->
        match kind term with
        | Rel index -> Int.Set.singleton index
        | _ -> fold (fun acc n sub -> Int.Set.union acc (outside n (free sub))) Int.Set.empty term)
  in
  Array.fold_left (fun acc t -> Int.Set.union acc (outside binders (free t))) Int.Set.empty terms

(** Makes a function that tells whether a term has a free variable. *)
let openness () =
  let last_free =
    By_address.memoize (fun last_free term ->
        match kind term with
        | Rel index -> index
        | _ -> fold (fun acc binders sub -> Stdlib.Int.max acc (last_free sub - binders)) 0 term)
  in
  fun term -> last_free term > 0
