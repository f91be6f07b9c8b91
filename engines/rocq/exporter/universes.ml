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

let quality universes out (quality : Sorts.Quality.t) =
  Wire.nat out
    (match quality with
    | QConstant QSProp -> 0
    | QConstant QProp -> 1
    | QConstant QType -> 2
    | QVar variable -> (
        match Version.sort_variable variable with
        | Bound bound -> (2 * bound) + 3
        | Global name -> (2 * Numbering.index universes.sorts name) + 4
        | Unresolved -> failwith "it holds a sort that was never resolved"))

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

let constraints universes out ({ orders; eliminations } : Stored.constraints) =
  let between_levels out (lower, (order : Stored.order), upper) =
    level universes out lower;
    Wire.nat out (match order with Le -> 0 | Lt -> 1 | Eq -> 2);
    level universes out upper
  in
  let elimination out (from, into) =
    quality universes out from;
    quality universes out into
  in
  Wire.list between_levels out orders;
  Wire.list elimination out eliminations

let context universes out (context : Stored.context) =
  Wire.nat out context.sorts;
  Wire.nat out context.levels;
  constraints universes out context.constraints

let private_context universes out set =
  context universes out
    { sorts = 0; levels = Level.Set.cardinal (fst set); constraints = Version.constraints_of_set set }

let tables out universes =
  let global out (owner, number) =
    Wire.nat out owner;
    Wire.nat out number
  in
  Wire.list Wire.bytes out (Numbering.to_list universes.owners);
  Wire.list global out (Numbering.to_list universes.levels);
  Wire.list Wire.bytes out (Numbering.to_list universes.sorts)
