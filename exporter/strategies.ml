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
  mutable levels : int By_reference.t;
}

let create ~reference = { reference; origin = None; levels = By_reference.empty }

let origin_of ({ source; scope; _ } : Modules.declaration) =
  match source with
  | Constant { const_body = OpaqueDef proof; const_typing_flags; _ } ->
      let substitutions, _, _, _ = Opaqueproof.repr proof in
      { oracle = const_typing_flags.conv_oracle; scope; substitutions }
  | Constant { const_typing_flags = flags; _ }
  | Primitive_type (_, { const_typing_flags = flags; _ })
  | Block { mind_typing_flags = flags; _ } ->
      { oracle = flags.conv_oracle; scope; substitutions = [] }

let same a b = a.oracle == b.oracle && a.scope == b.scope && List.equal ( == ) a.substitutions b.substitutions
let expand = -(1 lsl 31)
let opaque = (1 lsl 31) - 1

let number : Conv_oracle.level -> int = function
  | Expand -> expand
  | Opaque -> opaque
  | Level level -> max (expand + 1) (min (opaque - 1) level)

let levels_of strategies { oracle; scope; substitutions } =
  let add (name : Conv_oracle.evaluable) level levels =
    match name with
    | EvalVarRef _ | EvalProjectionRef _ -> levels
    | EvalConstRef name -> (
        let name = List.fold_right Mod_subst.subst_constant substitutions name in
        match Option.bind (Modules.find_constant scope name) strategies.reference with
        | Some reference -> By_reference.add reference (number level) levels
        | None -> levels)
  in
  Conv_oracle.fold_strategy add oracle By_reference.empty

let write_changes strategies out declaration =
  let origin = origin_of declaration in
  let changes =
    if Option.equal same strategies.origin (Some origin) then []
    else
      let levels = levels_of strategies origin in
      let change _ before after = if before = after then None else Some (Option.default 0 after) in
      let changes = By_reference.merge change strategies.levels levels in
      strategies.origin <- Some origin;
      strategies.levels <- levels;
      By_reference.bindings changes
  in
  let change out (reference, level) =
    Wire.nat out reference;
    Wire.int out level
  in
  Wire.list change out changes
