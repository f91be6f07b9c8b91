type input = Procq.Parsable.t

let input source text = Procq.Parsable.make ~loc:(Loc.initial source) (Gramlib.Stream.of_string text)

let parse (state : Vernac.State.t) input =
  Stm.parse_sentence ~doc:state.doc ~entry:Pvernac.main_entry state.sid input

let relocate move (message : Feedback.feedback) =
  match message.contents with
  | Message (Warning, at, fixes, text) -> { message with contents = Message (Warning, Some (move at), fixes, text) }
  | _ -> message

let bind unix_path coq_path ~short_names =
  Loadpath.add_vo_path { unix_path; coq_path; implicit = short_names; recursive = true; installed = false }

let name_of output = Coqinit.dirpath_of_top (TopPhysical output)

let announce_name ~overwrite =
  let prefix = Lib.prefix () and parent, base = Libnames.split_dirpath (Lib.library_dp ()) in
  overwrite (Obj.repr prefix.obj_path) (Obj.repr (Libnames.make_path parent base));
  Nametab.push_dir (Until 1) prefix.obj_path (DirOpenModule prefix.obj_mp)

let start arguments ~prepare =
  Coqinit.init_ocaml ();
  let options, stm = Coqinit.parse_arguments ~parse_extra:Stmargs.parse_args arguments in
  Stm.init_process stm;
  Coqinit.init_runtime ~usage:{ executable_name = "warm"; extra_args = ""; extra_options = "" } options;
  Coqinit.init_document options;
  prepare ();
  Stm.init_core ();
  options

let beautifies (options : Coqargs.t) = options.config.beautify
let exit_code = CErrors.exit_code
