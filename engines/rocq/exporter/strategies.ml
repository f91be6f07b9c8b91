open Names
module By_reference = Map.Make (Int)

(** All that a declaration's levels depend on. *)
type origin = {
  oracle : Conv_oracle.oracle;
  scope : Modules.scope;
  substitutions : Mod_subst.substitution list;
      (** Rocq leaves a functor's own names in the oracle of its applications. *)
}

type t = {
  reference : Modules.target -> int option;
  mutable origin : origin option;
  mutable entries : (Constant.t * Conv_oracle.level) list;
  mutable levels : int By_reference.t;  (** As the kernel has them by now. *)
}

let create ~reference = { reference; origin = None; entries = []; levels = By_reference.empty }

let origin_of ({ source; scope; _ } : Modules.declaration) =
  match source with
  | Constant { const_body = OpaqueDef proof; const_typing_flags; _ } ->
      let substitutions, _, _, _ = Opaqueproof.repr proof in
      { oracle = const_typing_flags.conv_oracle; scope; substitutions }
  | Constant { const_typing_flags = flags; _ }
  | Primitive_type (_, { const_typing_flags = flags; _ })
  | Block { mind_typing_flags = flags; _ } ->
      { oracle = flags.conv_oracle; scope; substitutions = [] }

let same_names a b = a.scope == b.scope && List.equal ( == ) a.substitutions b.substitutions

let entries_of oracle =
  let add (name : Conv_oracle.evaluable) level entries =
    match name with EvalConstRef name -> (name, level) :: entries | EvalVarRef _ | EvalProjectionRef _ -> entries
  in
  Conv_oracle.fold_strategy add oracle []

(** The two lists without the entries that both begin with, the last first. *)
let rec without_common_start before after =
  match (before, after) with
  | (name, level) :: before, (name', level') :: after when name == name' && level == level' ->
      without_common_start before after
  | _ -> (List.rev before, List.rev after)

let number : Conv_oracle.level -> int =
  let expand = -(1 lsl 31) and opaque = (1 lsl 31) - 1 in
  function Expand -> expand | Opaque -> opaque | Level level -> max (expand + 1) (min (opaque - 1) level)

let levels_of strategies { scope; substitutions; _ } entries =
  let add levels (name, level) =
    let name = List.fold_right Mod_subst.subst_constant substitutions name in
    match Option.bind (Modules.find_constant scope name) strategies.reference with
    | Some reference -> By_reference.add reference (number level) levels
    | None -> levels
  in
  List.fold_left add By_reference.empty entries

let move_to strategies origin =
  let entries = entries_of origin.oracle in
  let dropped, added =
    if Option.equal same_names strategies.origin (Some origin) then
      (* Looking up every entry after each [Opaque] would be quadratic. *)
      let before, after = without_common_start strategies.entries entries in
      let before, after = without_common_start before after in
      (levels_of strategies origin before, after)
    else (strategies.levels, entries)
  in
  let current reference = Option.default 0 (By_reference.find_opt reference strategies.levels) in
  let change reference _ level =
    let level = Option.default 0 level in
    if level = current reference then None else Some level
  in
  let changes = By_reference.merge change dropped (levels_of strategies origin added) in
  let apply reference level = if level = 0 then By_reference.remove reference else By_reference.add reference level in
  strategies.origin <- Some origin;
  strategies.entries <- entries;
  strategies.levels <- By_reference.fold apply changes strategies.levels;
  By_reference.bindings changes

let write_changes strategies out declaration =
  let origin = origin_of declaration in
  let change out (reference, level) =
    Wire.nat out reference;
    Wire.int out level
  in
  Wire.list change out
    (match strategies.origin with
    | Some last when last.oracle == origin.oracle && same_names last origin -> []
    | Some _ | None -> move_to strategies origin)
