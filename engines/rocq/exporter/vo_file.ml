open Names

(* The leading fields of two records that Rocq keeps private. *)
type summary = { name : DirPath.t; requires : (DirPath.t * Safe_typing.vodigest) array }
type library = { compiled : Safe_typing.compiled_library }

type t = {
  summary : summary;
  library : library Lazy.t;
  proofs : Opaqueproof.opaque_proofterm option array Lazy.t;
}

exception Unreadable of string

let segment file name =
  try
    let handle = ObjFile.open_in ~file in
    let value, _ = ObjFile.marshal_in_segment handle ~segment:(ObjFile.make_id name) in
    ObjFile.close_in handle;
    By_address.pin ();
    value
  with error when CErrors.noncritical error ->
    raise (Unreadable (Printf.sprintf "cannot read %s: %s" file (Reason.of_exception error)))

let read file =
  {
    summary = segment file "summary";
    library = lazy (segment file "library");
    proofs = lazy (segment file "opaques");
  }

let name file = file.summary.name

let find load_path wanted =
  match Load_path.find load_path wanted with
  | None -> raise (Unreadable ("cannot find the library " ^ wanted))
  | Some path ->
      let file = read path in
      let found = DirPath.to_string (name file) in
      if found = wanted then file
      else raise (Unreadable (Printf.sprintf "%s holds the library %s, not %s" path found wanted))

let requires file =
  Array.to_list file.summary.requires |> List.map (fun (library, _) -> DirPath.to_string library)

let compiled file = (Lazy.force file.library).compiled
let body file = Version.library (compiled file)
let constraints file = Version.library_constraints (compiled file)

let proof file handle =
  match (Lazy.force file.proofs).(Opaqueproof.repr_handle handle) with
  | Some proof -> proof
  | None -> failwith "its proof is not in the compiled file"
