(** usage: mutants SEED COUNT LIBRARY OUTPUT

    Writes the export of a library [Mutants], which holds COUNT changed copies of LIBRARY's constants.
    It prints their names. Each starts with [good] if Rocq's kernel accepts it, and otherwise with [bad].
    If the variable SHOW has such a name, that mutant's type and body are shown, and then the original's. *)

open Declarations

let largest_body = 1500
let seconds_for_one = 2.

let is_accepted env declaration body =
  let env = Environ.set_oracle env declaration.const_typing_flags.conv_oracle in
  let bound = UVars.AbstractContext.repr (Declareops.constant_polymorphic_context declaration) in
  let env = Environ.push_context ~strict:false bound env in
  try
    let sort = (Typeops.infer_type env declaration.const_type).utj_type in
    Sorts.relevance_equal (Sorts.relevance_of_sort sort) declaration.const_relevance
    && Result.is_ok (Conversion.conv_leq env (Typeops.infer env body).uj_type declaration.const_type)
  with error when error != Control.Timeout -> false

let holds_a_fixpoint (original : Library.original) =
  let rec holds found term = found || Constr.isFix term || Constr.isCoFix term || Constr.fold holds false term in
  holds false original.body

(** One in five has its type changed, and one in four is changed twice. *)
let mutant env random ~donor ({ declaration; body; _ } : Library.original) =
  let once (declaration, body) =
    if Random.State.int random 5 = 0 then
      Mutation.mutate env random ~donor declaration.const_type
      |> Option.map (fun const_type -> ({ declaration with const_type }, body))
    else Mutation.mutate env random ~donor body |> Option.map (fun body -> (declaration, body))
  in
  let first = once (declaration, body) in
  if Random.State.int random 4 = 0 then Option.bind first once else first

let run ~seed ~count library output =
  let load_path = Load_path.create ~roots:[] in
  let file = Vo_file.find load_path library in
  let env = Library.environment load_path file in
  let all = Library.originals load_path file ~size:largest_body in
  let recursive = Array.of_seq (Seq.filter holds_a_fixpoint (Array.to_seq all)) in
  let random = Random.State.make [| seed |] in
  let pick items = items.(Random.State.int random (Array.length items)) in
  let attempt number =
    let original = pick (if Array.length recursive > 0 && Random.State.bool random then recursive else all) in
    Option.bind (mutant env random ~donor:(pick all).body original) @@ fun (declaration, body) ->
    match Control.timeout seconds_for_one (is_accepted env declaration) body with
    | Error _ -> None
    | Ok is_good ->
        let name = Printf.sprintf "%s_%d_%s" (if is_good then "good" else "bad") number original.name in
        if Sys.getenv_opt "SHOW" = Some name then
          List.iter (fun term -> prerr_endline (Pp.string_of_ppcmds (Constr.debug_print term)))
            [ declaration.const_type; body; original.declaration.const_type; original.body ];
        Some (name, { declaration with const_body = Def body })
  in
  let mutants = List.of_seq (Seq.take count (Seq.filter_map attempt (Seq.ints 0))) in
  List.iter (fun (name, _) -> print_endline name) mutants;
  Out_channel.with_open_bin output @@ fun out ->
  output_string out (Export.of_constants load_path ~after:file ~name:"Mutants" mutants)

let () =
  match Sys.argv with
  | [| _; seed; count; library; output |] -> run ~seed:(int_of_string seed) ~count:(int_of_string count) library output
  | _ ->
      prerr_endline "usage: mutants SEED COUNT LIBRARY OUTPUT";
      exit 2
