let longest = 20_000

(** It counts against the step's limit. *)
let seconds = 0.5

(** As [Redirect] writes what [Show] prints. *)
let shown proof =
  let text = Buffer.create 1024 in
  let formatter = Format.formatter_of_buffer text in
  Topfmt.(set_gp formatter (get_gp !std_ft));
  List.iter (fun target -> target := formatter) Topfmt.[ std_ft; err_ft; deep_ft ];
  Feedback.msg_notice (Printer.pr_open_subgoals proof);
  Format.pp_print_flush formatter ();
  Buffer.sub text 0 (min longest (Buffer.length text))

(** A command that fails leaves the proof as it was. *)
let lines () =
  match (Vernacstate.Declare.give_me_the_proof_opt [@alert "-deprecated"]) () with
  | None -> [ "No proof is open." ]
  | Some proof -> "Goals:" :: String.split_on_char '\n' (shown proof)

let show_and_exit status =
  let set_alarm it_value = ignore (Unix.setitimer ITIMER_REAL { it_interval = 0.; it_value }) in
  Sys.set_signal Sys.sigalrm (Signal_handle (fun _ -> Unix._exit status));
  set_alarm seconds;
  let lines = try lines () with _ -> [] in
  set_alarm 0.;
  List.iter (Printf.eprintf "| %s\n") lines;
  flush_all ();
  Unix._exit status
