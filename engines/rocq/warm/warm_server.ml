external shut_out_others : unit -> unit = "warm_shut_out_others"
external heed_signals : unit -> unit = "warm_heed_signals"
external open_inputs : unit -> unit = "warm_open_inputs"
external use_large_pages : unit -> unit = "warm_use_large_pages"
external wait : int -> int = "warm_wait"

type t = { orders : Unix.file_descr; answers : Unix.file_descr }

let arguments_file = "/tmp/.arguments"
let log_file = "/tmp/.log"
let decline () = Unix._exit 125

let arguments () =
  CList.drop_last (String.split_on_char '\000' (In_channel.with_open_bin arguments_file In_channel.input_all))

let redirect targets path flag =
  let opened = Unix.openfile path [ flag ] 0 in
  List.iter (fun target -> Unix.dup2 opened target) targets;
  Unix.close opened

let create () =
  let server = { orders = Unix.dup ~cloexec:true Unix.stdin; answers = Unix.dup ~cloexec:true Unix.stdout } in
  redirect [ Unix.stdin ] "/dev/null" O_RDONLY;
  Unix.dup2 Unix.stderr Unix.stdout;
  server

(** A fork shares no open file with its parent, so it can leave no mark on one. *)
let leave { orders; answers } =
  List.iter Unix.close [ orders; answers ];
  redirect [ Unix.stdin ] "/dev/null" O_RDONLY;
  redirect [ Unix.stdout; Unix.stderr ] log_file O_WRONLY;
  heed_signals ();
  open_inputs ();
  arguments ()

let serve server =
  let say line = ignore (Unix.write_substring server.answers (line ^ "\n") 0 (String.length line + 1)) in
  let order = Bytes.create 1 in
  let rec loop () =
    if Unix.read server.orders order 0 1 = 0 then Unix._exit 0;
    match if Bytes.get order 0 = '!' then Some (Unix.fork ()) else None with
    | Some 0 -> leave server
    | fork ->
        say (Option.cata (fun fork -> string_of_int (wait fork)) "ready" fork);
        loop ()
  in
  flush_all ();
  (* A fork that had to finish a collection would copy the whole heap. *)
  Gc.full_major ();
  use_large_pages ();
  shut_out_others ();
  say "ready";
  loop ()
