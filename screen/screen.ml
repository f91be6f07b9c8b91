(** [screen FILE.vo...] prints FILE, SHAPE and DEFINITION, separated by tabs, for each
    term shape that a known bug of Rocq's kernel needs. It exits 0 if it could read
    every file, whatever it found. *)

let lines_per_file = 20

(** The first distinct findings. A file can have too many to compare them all. *)
let first_distinct findings =
  let keep kept finding =
    if List.length kept = lines_per_file || List.mem finding kept then kept else finding :: kept
  in
  List.rev (List.fold_left keep [] findings)

let screen file =
  match Findings.of_library (Vo_file.read file) with
  | findings ->
      first_distinct findings
      |> List.iter (fun (shape, name) -> Printf.printf "%s\t%s\t%s\n%!" file (Shape.name shape) name)
  | exception cause ->
      let cause =
        match cause with
        | CErrors.UserError message -> Pp.string_of_ppcmds message
        | _ -> Printexc.to_string cause
      in
      Printf.eprintf "cannot screen %s: %s\n" file cause;
      exit 1

let () =
  (* Nearly all of a file stays live while it is screened, so collecting often is futile. *)
  Gc.set { (Gc.get ()) with space_overhead = 400 };
  match List.tl (Array.to_list Sys.argv) with
  | [] ->
      prerr_endline "usage: screen FILE.vo...";
      exit 2
  | files -> List.iter screen files
