(** Each folder, with the name that its libraries lie under. *)
type t = (string list * string) list

let components name = if name = "" then [] else String.split_on_char '.' name
let relative_path name = String.concat "/" (components name)

let create ~roots =
  let rocq = List.find_map Sys.getenv_opt [ "ROCQLIB"; "COQLIB" ] |> Option.default (Version.installation ()) in
  let from_environment =
    List.filter_map Sys.getenv_opt [ "ROCQPATH"; "COQPATH" ]
    |> List.concat_map (String.split_on_char ':')
    |> List.filter (( <> ) "")
  in
  let unnamed = List.map (fun folder -> ([], folder)) in
  unnamed roots
  @ [ ([ Version.own_prefix ], Filename.concat rocq "theories") ]
  @ unnamed (from_environment @ [ Filename.concat rocq "user-contrib" ])

(** The path that [name] has in [folder], without an extension. *)
let rec locate name (prefix, folder) =
  match (prefix, name) with
  | [], _ -> Some (List.fold_left Filename.concat folder name)
  | first :: prefix, first' :: name when first = first' -> locate name (prefix, folder)
  | _ -> None

let find folders name =
  List.filter_map (locate (components name)) folders
  |> List.map (fun path -> path ^ ".vo")
  |> List.find_opt Sys.file_exists

let rec libraries_at name path =
  let here = if name <> [] && Sys.file_exists (path ^ ".vo") then [ String.concat "." name ] else [] in
  let entries = if Sys.file_exists path && Sys.is_directory path then Sys.readdir path else [||] in
  let below =
    Array.to_list entries
    |> List.map (fun entry -> Option.default entry (Filename.chop_suffix_opt ~suffix:".vo" entry))
    |> List.filter Names.Id.is_valid
    |> List.sort_uniq String.compare
    |> List.concat_map (fun entry -> libraries_at (name @ [ entry ]) (Filename.concat path entry))
  in
  here @ below

let libraries_under folders prefix =
  let search ((own_prefix, _) as folder) =
    let name = if prefix = "" then own_prefix else components prefix in
    Option.cata (libraries_at name) [] (locate name folder)
  in
  if List.for_all Names.Id.is_valid (components prefix) then
    List.sort_uniq String.compare (List.concat_map search folders)
  else []
