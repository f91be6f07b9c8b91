open Declarations

(** Rocq stores a template's parameters at the default levels, and their abstract sorts apart. *)
let template_parameters (template : Stored.template) parameters =
  let abstract sorts (parameter : Constr.rel_declaration) =
    match (parameter, sorts) with
    | LocalDef _, _ -> (sorts, parameter)
    | LocalAssum _, None :: sorts -> (sorts, parameter)
    | LocalAssum (name, arity), Some sort :: sorts ->
        (sorts, LocalAssum (name, Term.mkArity (fst (Term.destArity arity), sort)))
    | LocalAssum _, [] -> failwith "its template has too few parameters"
  in
  List.rev (snd (List.fold_left_map abstract template.parameter_sorts (List.rev parameters)))

let variance out (variance : UVars.Variance.t) =
  Wire.nat out (match variance with Irrelevant -> 0 | Covariant -> 1 | Invariant -> 2)

let context_and_universes universes out block =
  match (Version.template block, block.mind_variance) with
  | Some template, _ ->
      Universes.context universes out template.context;
      Wire.nat out 2;
      Wire.array (Universes.level universes) out template.defaults
  | None, variances -> (
      Universes.context universes out (Version.context (Declareops.inductive_polymorphic_context block));
      match variances with
      | None -> Wire.nat out 0
      | Some variances ->
          Wire.nat out 1;
          Wire.array variance out variances)

let parameters_and_types terms universes block out =
  let template = Version.template block in
  let root out term = Wire.nat out (Terms.term terms term) in
  let name out id = Wire.bytes out (Names.Id.to_string id) in
  let variable out : Constr.rel_declaration -> unit = function
    | LocalAssum (binder, type_) ->
        Wire.nat out 0;
        Universes.mark universes out binder.binder_relevance;
        root out type_
    | LocalDef (_, value, type_) ->
        Wire.nat out 1;
        root out type_;
        root out value
  in
  let telescope out context = Wire.list variable out (List.rev context) in
  let after_parameters context = List.take (List.length context - List.length block.mind_params_ctxt) context in
  let constructor out (id, (context, conclusion)) =
    let _, arguments = Constr.decompose_app conclusion in
    name out id;
    telescope out (after_parameters context);
    Wire.array root out (snd (CArray.chop block.mind_nparams arguments))
  in
  let type_ out type_ =
    name out type_.mind_typename;
    telescope out (after_parameters type_.mind_arity_ctxt);
    Universes.sort universes out
      (match template with Some template -> template.conclusion | None -> Version.sort type_);
    Wire.flag out (Version.is_primitive_record block type_);
    Wire.array constructor out (Array.combine type_.mind_consnames type_.mind_nf_lc)
  in
  telescope out
    (match template with
    | Some template -> template_parameters template block.mind_params_ctxt
    | None -> block.mind_params_ctxt);
  Wire.array type_ out block.mind_packets

let write nodes universes out block =
  let after_nodes = Wire.to_string (parameters_and_types (Terms.create nodes universes) universes block) in
  Wire.nat out ((if block.mind_finite = CoFinite then 1 else 0) + if block.mind_private = None then 0 else 2);
  context_and_universes universes out block;
  Nodes.flush out nodes;
  Buffer.add_string out after_nodes
