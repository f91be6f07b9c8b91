type sentence = {
  text : string;
  locate : unit -> (Names.DirPath.t * string) option list;
  located : (Names.DirPath.t * string) option list;
  messages : Feedback.feedback list;
}

type t = sentence list

let byte_order_mark = "\xef\xbb\xbf"

let without_warnings f =
  let flags = CWarnings.get_flags () in
  CWarnings.set_flags "-all";
  Fun.protect ~finally:(fun () -> CWarnings.set_flags flags) f

let locator (command : Vernacexpr.vernac_control) =
  match command.v.expr with
  | VernacSynterp (VernacRequire (from, _, names)) ->
      let root = Option.map (fun from -> Libnames.(dirpath_of_string (string_of_qualid from))) from in
      let locate (name, _) = Stdlib.Result.to_option (Loadpath.locate_qualified_library ?root name) in
      fun () -> without_warnings (fun () -> List.map locate names)
  | _ -> failwith "a header has only Require sentences"

let parse state text = Option.get (Warm_version.parse state (Warm_version.input Loc.ToplevelInput text))

let load_sentence state text =
  let command = parse state text in
  let messages = ref [] in
  let recorder = Feedback.add_feeder (fun message -> messages := message :: !messages) in
  let state = Flags.silently (Vernac.process_expr ~state) command in
  Feedback.del_feeder recorder;
  let locate = locator command in
  (state, { text; locate; located = locate (); messages = List.rev !messages })

(** Rocq keeps a copy of its first state, and would start each fork's file from that. After a command that does nothing,
    it goes on from the live one. *)
let load state texts =
  let state, header = List.fold_left_map load_sentence state texts in
  (Vernac.process_expr ~state (parse state "Comments."), header)

let means_the_same header =
  try List.for_all (fun { locate; located; _ } -> locate () = located) header with CErrors.UserError _ -> false

(** From a place in a sentence that was read alone, to that place in the file where the sentence is [at]. *)
let moved (at : Loc.t) = function
  | Some (own : Loc.t) when own.fname = ToplevelInput ->
      let start line own_start = if line = 1 then at.bol_pos else at.bp + own_start in
      Loc.
        {
          fname = at.fname;
          line_nb = at.line_nb + own.line_nb - 1;
          bol_pos = start own.line_nb own.bol_pos;
          line_nb_last = at.line_nb + own.line_nb_last - 1;
          bol_pos_last = start own.line_nb_last own.bol_pos_last;
          bp = at.bp + own.bp;
          ep = at.bp + own.ep;
        }
  | elsewhere -> Option.default at elsewhere

(** Rocq's own lexer says where each sentence is, so no comment can pass for one. *)
let places header state source text =
  let input = Warm_version.input source text in
  let place sentence =
    match Warm_version.parse state input with
    | Some { loc = Some at; _ } when String.sub text at.bp (at.ep - at.bp) = sentence.text -> at
    | _ -> raise Not_found
  in
  try Some (without_warnings (fun () -> List.map place header)) with error when CErrors.noncritical error -> None

let rest_of header state source saved =
  let mark = if String.starts_with ~prefix:byte_order_mark saved then String.length byte_order_mark else 0 in
  let rest = Bytes.of_string saved in
  let pass_over { messages; _ } (at : Loc.t) =
    List.iter (fun message -> Coqloop.coqloop_feed (Warm_version.relocate (moved at) message)) messages;
    for index = mark + at.bp to mark + at.ep - 1 do
      if saved.[index] <> '\n' then Bytes.set rest index ' '
    done
  in
  places header state source (String.sub saved mark (String.length saved - mark))
  |> Option.map (fun places ->
         List.iter2 pass_over header places;
         Bytes.to_string rest)
