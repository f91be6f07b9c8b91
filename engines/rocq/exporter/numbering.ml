type 'a t = { indices : ('a, int) Hashtbl.t; mutable newest_first : 'a list }

let create () = { indices = Hashtbl.create 16; newest_first = [] }

let index numbering value =
  match Hashtbl.find_opt numbering.indices value with
  | Some index -> index
  | None ->
      let index = Hashtbl.length numbering.indices in
      Hashtbl.add numbering.indices value index;
      numbering.newest_first <- value :: numbering.newest_first;
      index

let to_list numbering = List.rev numbering.newest_first
