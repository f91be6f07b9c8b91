open Names

let placeholder = "/proofhouse/Proofhouse_warm.vo"
let installed = ref []
let is_adopted = ref false

(** A command such as [Reset] can take Rocq back to a state from before the fork, with the wrong load path. *)
let watch_for_older_states () =
  Summary.declare_summary "proofhouse-warm"
    {
      stage = Synterp;
      freeze_function = (fun () -> !is_adopted);
      unfreeze_function = (fun was_adopted -> if !is_adopted && not was_adopted then Warm_server.decline ());
      init_function = ignore;
    }

let may_go_back text =
  let words = String.split_on_char ' ' (String.map (function ('a' .. 'z' | 'A' .. 'Z' | '_') as c -> c | _ -> ' ') text) in
  List.exists (function "Back" | "BackTo" | "Reset" | "Restart" | "Undo" -> true | _ -> false) words

let bind =
  List.iter (fun ({ folder; name; short_names } : Warm_options.binding) ->
      Warm_version.bind folder (Libnames.dirpath_of_string name) ~short_names)

let prepare bindings =
  watch_for_older_states ();
  installed := Loadpath.get_load_paths ();
  bind bindings

let root entry = match List.rev (DirPath.repr (Loadpath.logical entry)) with [] -> [] | root :: _ -> [ root ]

let added () =
  let known = CString.Set.of_list (List.map Loadpath.physical !installed) in
  List.filter (fun entry -> not (CString.Set.mem (Loadpath.physical entry) known)) (Loadpath.get_load_paths ())

(** Rocq takes [Coq] for the name of its own libraries. *)
let hides_nothing () =
  let taken = Id.Set.of_list (Id.of_string "Coq" :: List.concat_map root !installed) in
  not (List.exists (fun own -> Id.Set.mem own taken) (List.concat_map root (added ())))

(** Rocq names a library before it loads any other, and has no way to rename one. So far it has declared nothing under
    that name, and every use of it shares one list cell, which is overwritten here. *)
let rename name =
  let overwrite target source =
    for field = 0 to Obj.size target - 1 do
      Obj.set_field target field (Obj.field source field)
    done
  in
  overwrite (Obj.repr (Lib.library_dp ())) (Obj.repr name);
  Warm_version.announce_name ~overwrite;
  Lib.library_dp ()

let adopt bindings ~output =
  is_adopted := true;
  List.iter (fun entry -> Loadpath.remove_load_path (Loadpath.physical entry)) (added ());
  bind bindings;
  let name = Warm_version.name_of output in
  let is_loaded = List.exists (DirPath.equal name) (Library.loaded_libraries ()) in
  if hides_nothing () && not is_loaded then Some (rename name) else None
