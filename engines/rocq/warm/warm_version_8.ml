type input = Pcoq.Parsable.t

let input source text = Pcoq.Parsable.make ~loc:(Loc.initial source) (Gramlib.Stream.of_string text)

let parse (state : Vernac.State.t) input =
  Stm.parse_sentence ~doc:state.doc ~entry:Pvernac.main_entry state.sid input

let relocate move (message : Feedback.feedback) =
  match message.contents with
  | Message (Warning, at, text) -> { message with contents = Message (Warning, Some (move at), text) }
  | _ -> message

let bind unix_path coq_path ~short_names =
  Loadpath.add_vo_path { unix_path; coq_path; implicit = short_names; recursive = true; has_ml = false }

let name_of output = Coqargs.dirpath_of_top (TopPhysical output)
let announce_name ~overwrite:_ = ()

external set_command_line : string array -> unit = "caml_sys_modify_argv"

let start arguments ~prepare =
  set_command_line (Array.of_list ("warm" :: arguments));
  Coqinit.init_ocaml ();
  let usage = Boot.Usage.{ executable_name = "warm"; extra_args = ""; extra_options = "" } in
  let options, stm = Coqinit.parse_arguments ~parse_extra:(Stmargs.parse_args ~init:Stm.AsyncOpts.default_opts) ~usage () in
  Stm.init_process stm;
  let _injections = Coqinit.init_runtime options in
  prepare ();
  Stm.init_core ();
  options

let beautifies _ = !Flags.beautify
let exit_code error = if CErrors.is_anomaly error then 129 else 1
