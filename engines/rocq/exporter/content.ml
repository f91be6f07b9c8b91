open Declarations

type t = { unchecked : int; uses : Modules.target list; rest : string }

let unsupported reason =
  let rest =
    Wire.to_string @@ fun out ->
    Wire.nat out 0;
    Wire.nat out 2;
    Wire.bytes out reason
  in
  { unchecked = 0; uses = []; rest }

let relies_on_uip block =
  block.mind_packets
  |> Array.exists @@ fun type_ ->
     Sorts.is_sprop (Version.sort type_)
     && Array.length type_.mind_consnames = 1
     && Option.is_empty type_.mind_squashed
     && not (Version.is_primitive_record block type_)

let unchecked (source : Modules.source) =
  let flags, uip =
    match source with
    | Constant body | Primitive_type (_, body) -> (body.const_typing_flags, false)
    | Block block -> (block.mind_typing_flags, relies_on_uip block)
  in
  let bit value set = if set then value else 0 in
  bit 1 (not flags.check_guarded)
  + bit 2 (not flags.check_positive)
  + bit 4 (not flags.check_universes)
  + bit 8 flags.impredicative_set
  + bit 16 uip

let root nodes out index =
  Nodes.flush out nodes;
  Wire.nat out index

let constant_type nodes universes terms out body =
  Wire.nat out 0;
  Universes.context universes out (Version.context (Declareops.constant_polymorphic_context body));
  Universes.mark universes out body.const_relevance;
  root nodes out (Terms.term terms body.const_type)

let primitive out name =
  Wire.nat out 3;
  Wire.bytes out name

let opaque nodes universes out body proof =
  let _, first = UVars.AbstractContext.size (Declareops.constant_polymorphic_context body) in
  let private_universes = Stored_proof.private_universes proof in
  let universes = Universes.with_private universes ~first (fst private_universes) in
  Wire.nat out 2;
  Universes.private_context universes out private_universes;
  root nodes out (Terms.proof (Terms.create nodes universes) proof)

let write ~load uses universes (declaration : Modules.declaration) out =
  let nodes = Nodes.create uses in
  let terms = Terms.create nodes universes in
  let realized = Lazy.force declaration.realized in
  (match realized with
  | None -> Wire.nat out 0
  | Some { seal; counterpart } -> List.iter (Wire.nat out) [ 1; seal; Uses.target uses counterpart ]);
  match declaration.source with
  | Block block ->
      Wire.nat out 1;
      Block.write nodes universes out block
  | Primitive_type (name, body) ->
      constant_type nodes universes terms out body;
      primitive out name
  | Constant body -> (
      constant_type nodes universes terms out body;
      match body.const_body with
      | Undef _ -> Wire.nat out 0
      (* A lemma in a signature asks only for its type. *)
      | OpaqueDef _ when Option.has_some realized -> Wire.nat out 0
      | Def value ->
          Wire.nat out 1;
          root nodes out (Terms.term terms value)
      | OpaqueDef proof -> opaque nodes universes out body (Stored_proof.read ~load proof)
      | Primitive operation -> primitive out (Primitive_name.of_operation operation)
      | Symbol _ -> failwith "it is a symbol of rewrite rules")

let of_declaration ~load universes (declaration : Modules.declaration) =
  let uses = Uses.create declaration.scope in
  match Wire.to_string (write ~load uses universes declaration) with
  | rest -> { unchecked = unchecked declaration.source; uses = Uses.to_list uses; rest }
  | exception ((Vo_file.Unreadable _ | Out_of_memory) as error) -> raise error
  | exception error -> unsupported (Reason.of_exception error)
