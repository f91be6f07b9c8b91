open Names
module By_name = Map.Make (DirPath)

let version = 1l

type progress =
  | Waiting  (** For the declarations that it uses. *)
  | Written of int

type t = {
  load : DirPath.t -> Vo_file.t;
  with_binders : bool;
  universes : Universes.t;
  foreign : (int * string) Numbering.t;
  progress : (int, progress) Hashtbl.t;  (** By a declaration's [id]. *)
  declarations : string Dynarray.t;
}

(** Reads each library once. *)
let loader load_path own =
  let files = ref (By_name.singleton (Vo_file.name own) own) in
  fun name ->
    if not (By_name.mem name !files) then
      files := By_name.add name (Vo_file.find load_path (DirPath.to_string name)) !files;
    By_name.find name !files

let reference export : Modules.target -> int option = function
  | Foreign { library; name } ->
      Some ((2 * Numbering.index export.foreign (Universes.owner export.universes library, name)) + 1)
  | Local { id; _ } -> (
      match Hashtbl.find_opt export.progress id with
      | Some (Written index) -> Some (2 * index)
      | Some Waiting | None -> None)

(** Writes a declaration, unless that is done, and before it all that it uses. *)
let rec declare export strategies (declaration : Modules.declaration) =
  if not (Hashtbl.mem export.progress declaration.id) then begin
    Hashtbl.add export.progress declaration.id Waiting;
    let content = Content.of_declaration ~load:export.load export.universes declaration in
    List.iter (declare_target export strategies) content.uses;
    let hints =
      Wire.to_string @@ fun out ->
      Strategies.write_changes strategies out declaration;
      if export.with_binders then Binders.write out declaration.source
    in
    Hashtbl.replace export.progress declaration.id (Written (Dynarray.length export.declarations));
    let content =
      if List.for_all (fun use -> Option.has_some (reference export use)) content.uses then content
      else Content.unsupported "it depends on itself"
    in
    let numbered out =
      Wire.nat out content.unchecked;
      Wire.list Wire.nat out (List.filter_map (reference export) content.uses);
      Buffer.add_string out content.rest
    in
    Dynarray.add_last export.declarations
      (Wire.to_string @@ fun out ->
       Wire.bytes out declaration.name;
       Wire.flag out declaration.hidden;
       Wire.bytes out hints;
       Wire.bytes out (Wire.to_string numbered))
  end

and declare_target export strategies : Modules.target -> unit = function
  | Local declaration -> declare export strategies declaration
  | Foreign _ -> ()

let body export visit out =
  let strategies = Strategies.create ~reference:(reference export) in
  let aliases = Dynarray.create () in
  let alias name target =
    declare_target export strategies target;
    Dynarray.add_last aliases (name, Option.get (reference export target))
  in
  visit ~load:export.load ~declaration:(declare export strategies) ~alias;
  let foreign out (owner, name) =
    Wire.nat out owner;
    Wire.bytes out name
  in
  let alias out (name, reference) =
    Wire.bytes out name;
    Wire.nat out reference
  in
  Wire.list foreign out (Numbering.to_list export.foreign);
  Wire.array Buffer.add_string out (Dynarray.to_array export.declarations);
  Wire.array alias out (Dynarray.to_array aliases)

let head universes ~name ~requires constraints out =
  let constraints = Wire.to_string (fun out -> Universes.constraints universes out constraints) in
  Wire.bytes out name;
  Wire.list Wire.bytes out requires;
  Universes.tables out universes;
  Buffer.add_string out constraints

let write ~with_binders load_path file ~name ~requires constraints visit =
  let export =
    {
      load = loader load_path file;
      with_binders;
      universes = Universes.create ();
      foreign = Numbering.create ();
      progress = Hashtbl.create 256;
      declarations = Dynarray.create ();
    }
  in
  let body = Wire.to_string (body export visit) in
  let head = Wire.to_string (head export.universes ~name ~requires constraints) in
  Wire.to_string @@ fun out ->
  Buffer.add_string out "PHEX";
  Buffer.add_int32_le out version;
  Buffer.add_int32_le out (Int32.of_int (String.length head));
  Buffer.add_string out head;
  Buffer.add_string out body

let read_head channel =
  let preamble = really_input_string channel 12 in
  preamble ^ really_input_string channel (Int32.to_int (String.get_int32_le preamble 8))

let name_of file = DirPath.to_string (Vo_file.name file)

let of_library ~with_binders load_path file =
  write ~with_binders load_path file ~name:(name_of file) ~requires:(Vo_file.requires file)
    (Vo_file.constraints file) (Modules.iter file)

let of_constants load_path ~after ~name constants =
  write ~with_binders:false load_path after ~name ~requires:[ name_of after ] Stored.no_constraints
  @@ fun ~load ~declaration ~alias:_ ->
  let scope = Modules.outside ~load after in
  constants
  |> List.iteri @@ fun id (name, body) ->
     declaration Modules.{ id; name; hidden = false; source = Constant body; scope; realized = lazy None }
