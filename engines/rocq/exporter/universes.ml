open Univ

type t = {
  owners : string Numbering.t;
  levels : (int * int) Numbering.t;
  sorts : string Numbering.t;
  private_levels : int Level.Map.t;
}

let create () =
  {
    owners = Numbering.create ();
    levels = Numbering.create ();
    sorts = Numbering.create ();
    private_levels = Level.Map.empty;
  }

let owner universes library = Numbering.index universes.owners library

let with_private universes ~first levels =
  let add level (next, indices) = (next + 1, Level.Map.add level next indices) in
  { universes with private_levels = snd (Level.Set.fold add levels (first, Level.Map.empty)) }

let global_level universes global =
  let library, process, number = UGlobal.repr global in
  let library = Names.DirPath.to_string library in
  let name = if process = "" then library else library ^ "#" ^ process in
  Numbering.index universes.levels (owner universes name, number)

let level universes out level =
  Wire.nat out
    (match (Level.var_index level, Level.Map.find_opt level universes.private_levels, Level.name level) with
    | Some bound, _, _ | None, Some bound, _ -> (2 * bound) + 1
    | None, None, Some global -> (2 * global_level universes global) + 2
    | None, None, None -> 0)

let global_sort universes global =
  let library, name = Sorts.QGlobal.repr global in
  Numbering.index universes.sorts (Names.DirPath.to_string library ^ "." ^ Names.Id.to_string name)

let quality universes out (quality : Sorts.Quality.t) =
  Wire.nat out
    (match quality with
    | QConstant QSProp -> 0
    | QConstant QProp -> 1
    | QConstant QType -> 2
    | QVar variable -> (
        match Sorts.QVar.repr variable with
        | Var bound -> (2 * bound) + 3
        | Global global -> (2 * global_sort universes global) + 4
        | Unif _ -> failwith "it holds a sort that was never resolved"))

let sort universes out (sort : Sorts.t) =
  let summand out (base, increment) =
    level universes out base;
    Wire.nat out increment
  in
  quality universes out (Sorts.quality sort);
  match sort with
  | SProp | Prop -> ()
  | Set -> Wire.list summand out [ (Level.set, 0) ]
  | Type universe | QSort (_, universe) -> Wire.list summand out (Universe.repr universe)

let mark universes out (relevance : Sorts.relevance) =
  quality universes out
    (match relevance with
    | Relevant -> Sorts.Quality.qtype
    | Irrelevant -> Sorts.Quality.qsprop
    | RelevanceVar variable -> QVar variable)

let instance universes out instance =
  let qualities, levels = UVars.Instance.to_array instance in
  Wire.array (quality universes) out qualities;
  Wire.array (level universes) out levels

let constraints universes out constraints =
  let between_levels out (lower, (kind : UnivConstraint.kind), upper) =
    level universes out lower;
    Wire.nat out (match kind with Le -> 0 | Lt -> 1 | Eq -> 2);
    level universes out upper
  in
  let elimination out (from, Sorts.ElimConstraint.ElimTo, into) =
    quality universes out from;
    quality universes out into
  in
  let eliminations, levels = PConstraints.elements constraints in
  Wire.list between_levels out levels;
  Wire.list elimination out eliminations

let context universes out context =
  let sorts, levels = UVars.AbstractContext.size context in
  Wire.nat out sorts;
  Wire.nat out levels;
  constraints universes out (UVars.UContext.constraints (UVars.AbstractContext.repr context))

let private_context universes out (levels, between_levels) =
  Wire.nat out 0;
  Wire.nat out (Level.Set.cardinal levels);
  constraints universes out (PConstraints.of_univs between_levels)

let tables out universes =
  let global out (owner, number) =
    Wire.nat out owner;
    Wire.nat out number
  in
  Wire.list Wire.bytes out (Numbering.to_list universes.owners);
  Wire.list global out (Numbering.to_list universes.levels);
  Wire.list Wire.bytes out (Numbering.to_list universes.sorts)
