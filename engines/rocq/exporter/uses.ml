type key =
  | Own of int
  | Other of string * string

type t = { scope : Modules.scope; keys : key Numbering.t; targets : Modules.target Dynarray.t }

let create scope = { scope; keys = Numbering.create (); targets = Dynarray.create () }

let target uses (target : Modules.target) =
  let key = match target with Local { id; _ } -> Own id | Foreign { library; name } -> Other (library, name) in
  let index = Numbering.index uses.keys key in
  if index = Dynarray.length uses.targets then Dynarray.add_last uses.targets target;
  index

let constant uses name = target uses (Modules.constant uses.scope name)
let block uses name = target uses (Modules.block uses.scope name)
let to_list uses = Dynarray.to_list uses.targets
