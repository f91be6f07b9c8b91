(** The command line. *)

let usage =
  "usage: exporter file [--root DIR]... FILE.vo OUTPUT\n\
  \       exporter libraries [--root DIR]... [--with-requirements] OUTDIR [PREFIX...]\n\
  \       exporter heads EXPORT..."

exception Usage

type options = { roots : string list; with_requirements : bool; operands : string list }

let rec parse = function
  | [] -> { roots = []; with_requirements = false; operands = [] }
  | "--root" :: root :: rest ->
      let options = parse rest in
      { options with roots = root :: options.roots }
  | "--with-requirements" :: rest -> { (parse rest) with with_requirements = true }
  | unknown :: _ when String.starts_with ~prefix:"--" unknown -> raise Usage
  | operand :: rest ->
      let options = parse rest in
      { options with operands = operand :: options.operands }

let write path bytes =
  Out_channel.with_open_bin path @@ fun out ->
  output_string out bytes;
  flush out

let rec create_folder path =
  if not (Sys.file_exists path) then begin
    create_folder (Filename.dirname path);
    try Sys.mkdir path 0o777 with Sys_error _ when Sys.file_exists path -> ()
  end

let matching load_path prefixes =
  let under prefix =
    match Load_path.libraries_under load_path prefix with
    | [] -> failwith (Printf.sprintf "no compiled library is named %s or lies under it" prefix)
    | libraries -> libraries
  in
  if prefixes = [] then Load_path.libraries_under load_path ""
  else List.sort_uniq String.compare (List.concat_map under prefixes)

let export_libraries load_path ~with_requirements folder prefixes =
  let exported = Hashtbl.create 64 in
  let export name =
    let file = Vo_file.find load_path name in
    let path = Filename.concat folder (Load_path.relative_path name ^ ".export") in
    let bytes = Export.of_library ~with_binders:false load_path file in
    create_folder (Filename.dirname path);
    write path bytes;
    Vo_file.requires file
  in
  let rec visit name =
    if not (Hashtbl.mem exported name) then begin
      Hashtbl.add exported name ();
      let requires = export name in
      if with_requirements then List.iter visit requires
    end
  in
  let libraries = matching load_path prefixes in
  List.iter visit libraries;
  List.iter print_endline libraries

let run command { roots; with_requirements; operands } =
  let load_path = Load_path.create ~roots in
  match (command, operands) with
  | "file", [ input; output ] when not with_requirements ->
      write output (Export.of_library ~with_binders:true load_path (Vo_file.read input))
  | "libraries", folder :: prefixes -> export_libraries load_path ~with_requirements folder prefixes
  | "heads", exports -> List.iter (fun path -> print_string (In_channel.with_open_bin path Export.read_head)) exports
  | _ -> raise Usage

let () =
  let fail message =
    prerr_endline message;
    exit 2
  in
  try match Array.to_list Sys.argv with _ :: command :: rest -> run command (parse rest) | _ -> raise Usage with
  | Usage -> fail usage
  | Vo_file.Unreadable reason -> fail ("exporter: " ^ reason)
  | error -> fail ("exporter: " ^ Reason.of_exception error)
