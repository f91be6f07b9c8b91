type image =
  | Variable of int
  | Applied of Constr.t * int array

type t = {
  term : Constr.t;
  sections : (Cooking.cooking_info * Cooking.cooking_cache) list;  (** Innermost first. *)
  substitutions : Mod_subst.substitution list;
  section_context : Constr.rel_context;
  private_universes : Univ.ContextSet.t;
  images : image By_address.t;
}

let read ~load opaque =
  let substitutions, sections, owner, handle = Opaqueproof.repr opaque in
  let term, universes = Vo_file.proof (load owner) handle in
  let empty_function, universes = Discharge.cook_opaque_proofterm sections (Constr.mkProp, universes) in
  {
    term;
    sections = List.rev_map (fun section -> (section, Cooking.create_cache section)) sections;
    substitutions;
    section_context = fst (Term.decompose_lambda_decls (Mod_subst.subst_mps_list substitutions empty_function));
    private_universes =
      (match universes with
      | PrivateMonomorphic () -> Univ.ContextSet.empty
      | PrivatePolymorphic universes -> universes);
    images = By_address.create 16;
  }

let term proof = proof.term
let section_context proof = proof.section_context
let private_universes proof = proof.private_universes

let mark proof relevance =
  List.fold_left (fun relevance (section, _) -> Version.mark_outside_section section relevance) relevance
    proof.sections

(** Takes a term that lies under the [binders] of inner sections out of one more. *)
let leave_section (binders, term) (_, section) =
  (* Stand-ins spare Rocq a walk over the inner sections' types for each leaf. *)
  let stand_ins = List.init binders (fun _ -> (Context.anonR, Constr.mkProp)) in
  let binders = binders + List.length (Cooking.rel_context_of_cooking_cache section) in
  let closed = Cooking.abstract_as_body section (Term.compose_lam stand_ins term) in
  (binders, snd (Term.decompose_lambda_decls closed))

let image proof leaf =
  let _, outside = List.fold_left leave_section (0, leaf) proof.sections in
  if Constr.isRel outside then Variable (Constr.destRel outside)
  else
    let head, variables = Constr.decompose_app outside in
    Applied (Mod_subst.subst_mps_list proof.substitutions head, Array.map Constr.destRel variables)

let leaf proof leaf =
  match By_address.find_opt proof.images (leaf, 0) with
  | Some image -> image
  | None ->
      let image = image proof leaf in
      By_address.add proof.images (leaf, 0) image;
      image
