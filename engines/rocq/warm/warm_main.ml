(** A compiler that runs a header once, and forks for each file that starts with it.

    Its arguments are [OPTION... -- SENTENCE...].

    A fork does what [rocq compile] would with its arguments, or declines. They must be the same options, but for
    [-Q] and [-R], and then [-o OUTPUT FILE]. *)

(** Where a fork puts its file, less the header. *)
let rest_file = "/tmp/.rest.v"

(** The only option of the compiler's own that is taken. No globalisations are written here. *)
let no_globs = "-noglob"

let or_decline = function Some value -> value | None -> Warm_server.decline ()

(** With anything else, a plain compile would do more than the header and the file say. *)
let is_plain (options : Coqargs.t) =
  let requires = function Coqargs.RequireInjection _ -> true | _ -> false in
  (not (List.exists requires options.pre.injections))
  && options.pre.load_vernacular_list = []
  && options.config.time = None && options.config.profile = None && not (Warm_version.beautifies options)

let open_document ({ bindings; others; _ } : Warm_options.t) =
  let prepare () = Warm_header.without_warnings (fun () -> Warm_adoption.prepare bindings) in
  let options = Warm_version.start (List.filter (( <> ) no_globs) others) ~prepare in
  if not (is_plain options && List.mem no_globs others) then failwith "these options need a plain compile";
  Flags.quiet := true;
  DebugHook.Intf.(set { read_cmd = Coqtop.ltac_debug_parse; submit_answer = Coqtop.ltac_debug_answer; isTerminal = true });
  let injections = Coqargs.injection_commands options in
  let doc, sid = Stm.new_doc { doc_type = VoDoc Warm_adoption.placeholder; injections } in
  Vernac.State.{ doc; sid; proof = None; time = None }

(** A fork could not say again what Rocq has to say of its options. *)
let silently start =
  let has_spoken = ref false in
  let listener = Feedback.add_feeder (function { contents = Message _; _ } -> has_spoken := true | _ -> ()) in
  let started = start () in
  Feedback.del_feeder listener;
  if !has_spoken then failwith "these options come with a message";
  started

let compile (own : Warm_options.t) header (state : Vernac.State.t) arguments =
  let asked = Warm_options.parse (match arguments with "compile" :: rest | rest -> rest) in
  let output = or_decline asked.output and file, others = CList.sep_last asked.others in
  if others <> own.others then Warm_server.decline ();
  let name = or_decline (Warm_adoption.adopt asked.bindings ~output) in
  if not (Warm_header.means_the_same header) then Warm_server.decline ();
  let source = Loc.InFile { dirpath = Some (Names.DirPath.to_string name); file } in
  let text = In_channel.with_open_bin file In_channel.input_all in
  if Warm_adoption.may_go_back text then Warm_server.decline ();
  let rest = or_decline (Warm_header.rest_of header state source text) in
  Out_channel.with_open_bin rest_file (fun out -> output_string out rest);
  let state = Vernac.load_vernac ~echo:false ~check:true ~state ~source rest_file in
  Common_compile.ensure_no_pending_proofs ~filename:file (Stm.finish ~doc:state.doc);
  Stm.join ~doc:state.doc;
  Library.save_library_to ~output_native_objects:false ProofsTodoNone name output

let run () =
  let server = Warm_server.create () in
  let options, rest = CList.split_when (( = ) "--") (Warm_server.arguments ()) in
  let options = Warm_options.parse options in
  let state, header = Warm_header.load (silently (fun () -> open_document options)) (List.tl rest) in
  let arguments = Warm_server.serve server in
  ignore (Feedback.add_feeder Coqloop.coqloop_feed);
  Topfmt.in_phase ~phase:CompilationPhase (compile options header state) arguments

let () =
  try run ()
  with error ->
    flush_all ();
    Topfmt.print_err_exn error;
    flush_all ();
    Warm_goals.show_and_exit (Warm_version.exit_code error)
