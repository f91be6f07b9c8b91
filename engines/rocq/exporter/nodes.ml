open Names

type node = (int, int, Sorts.t, UVars.Instance.t, Sorts.relevance) Constr.kind_of_term

type t = {
  uses : Uses.t;
  indices : (string, int) Hashtbl.t;  (** By a node's bytes, with indices in place of distances. *)
  key : Buffer.t;
  unwritten : Buffer.t;
  mutable written : int;
}

let create uses =
  { uses; indices = Hashtbl.create 64; key = Buffer.create 64; unwritten = Buffer.create 256; written = 0 }

let write uses universes (subterm : int Wire.writer) out (node : node) =
  let nat = Wire.nat out and term = subterm out and terms = Wire.array subterm out in
  let mark = Universes.mark universes out and instance = Universes.instance universes out in
  let inductive (block, position) =
    nat (Uses.block uses block);
    nat position
  in
  let abstraction tag binder domain body =
    nat tag;
    mark binder.Context.binder_relevance;
    term domain;
    term body
  in
  let clause (binders, body) =
    nat (Array.length binders);
    term body
  in
  let functions decreasing (binders, types, bodies) =
    nat (Array.length binders);
    binders
    |> Array.iteri (fun i binder ->
           mark binder.Context.binder_relevance;
           Option.iter (fun arguments -> nat arguments.(i)) decreasing;
           term types.(i);
           term bodies.(i))
  in
  match node with
  | Rel index ->
      nat 0;
      nat (index - 1)
  | Sort sort ->
      nat 1;
      Universes.sort universes out sort
  | Cast (value, kind, type_) ->
      nat 2;
      term value;
      term type_;
      nat (match kind with DEFAULTcast -> 0 | VMcast | NATIVEcast -> 1)
  | Prod (binder, domain, body) -> abstraction 3 binder domain body
  | Lambda (binder, domain, body) -> abstraction 4 binder domain body
  | LetIn (_, value, type_, body) ->
      nat 5;
      term type_;
      term value;
      term body
  | App (head, arguments) ->
      nat 6;
      term head;
      terms arguments
  | Const (name, levels) ->
      nat 7;
      nat (Uses.constant uses name);
      instance levels
  | Ind (type_, levels) ->
      nat 8;
      inductive type_;
      instance levels
  | Construct ((type_, position), levels) ->
      nat 9;
      inductive type_;
      nat (position - 1);
      instance levels
  | Case (info, levels, parameters, (return, relevance), _, scrutinee, branches) ->
      nat 10;
      inductive info.ci_ind;
      instance levels;
      terms parameters;
      mark relevance;
      clause return;
      term scrutinee;
      Wire.array (fun _ -> clause) out branches
  | Fix ((decreasing, which), block) ->
      nat 11;
      nat which;
      functions (Some decreasing) block
  | CoFix (which, block) ->
      nat 12;
      nat which;
      functions None block
  | Proj (projection, relevance, record) ->
      nat 13;
      inductive (Projection.inductive projection);
      nat (Projection.arg projection);
      mark relevance;
      term record
  | Int integer ->
      nat 14;
      Wire.nat64 out (Uint63.to_int64 integer)
  | Float float ->
      nat 15;
      Buffer.add_int64_le out (Int64.bits_of_float (Float64.to_float float))
  | String string ->
      nat 16;
      Wire.bytes out (Pstring.to_string string)
  | Array (levels, items, default, type_) ->
      nat 17;
      (match UVars.Instance.to_array levels with
      | [||], [| level |] -> Universes.level universes out level
      | _ -> failwith "it holds an array that does not have one level");
      term type_;
      term default;
      terms items
  | Var name -> failwith ("it holds the section variable " ^ Id.to_string name)
  | Meta _ | Evar _ -> failwith "it holds an existential variable"

let add nodes universes node =
  Buffer.clear nodes.key;
  write nodes.uses universes Wire.nat nodes.key node;
  let key = Buffer.contents nodes.key in
  match Hashtbl.find_opt nodes.indices key with
  | Some index -> index
  | None ->
      let index = Hashtbl.length nodes.indices in
      Hashtbl.add nodes.indices key index;
      write nodes.uses universes (fun out subterm -> Wire.nat out (index - subterm)) nodes.unwritten node;
      index

let flush out nodes =
  Wire.nat out (Hashtbl.length nodes.indices - nodes.written);
  Buffer.add_buffer out nodes.unwritten;
  Buffer.clear nodes.unwritten;
  nodes.written <- Hashtbl.length nodes.indices
