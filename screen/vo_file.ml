(** Reading a compiled library. Like Rocq's compiler, this trusts the file's layout. *)

open Names

type t = {
  name : DirPath.t;
  body : Mod_declarations.module_body;
  proofs : Opaqueproof.opaque_proofterm option array;
}

(* The leading fields of two records that Rocq keeps private. *)
type summary = { library_name : DirPath.t }
type library = { compiled : Safe_typing.compiled_library }

let read file =
  let handle = ObjFile.open_in ~file in
  let segment name = fst (ObjFile.marshal_in_segment handle ~segment:(ObjFile.make_id name)) in
  let { library_name } = segment "summary" in
  let { compiled } = segment "library" in
  let proofs = segment "opaques" in
  ObjFile.close_in handle;
  By_address.pin ();
  { name = library_name; body = Safe_typing.module_of_library compiled; proofs }

(** The term behind a [Qed], unless it is stored in another library. *)
let proof library opaque =
  let _, _, owner, index = Opaqueproof.repr opaque in
  if not (DirPath.equal owner library.name) then None
  else
    match library.proofs.(Opaqueproof.repr_handle index) with
    | Some (term, _) -> Some term
    | None -> failwith "an opaque proof is missing"

(** The section variables around a [Qed], where one of them is a [Let]: its value is
    then neither in the stored term nor in the constant's type. *)
let section_context opaque =
  let _, sections, _, _ = Opaqueproof.repr opaque in
  let has_let section =
    Id.Set.cardinal (Cooking.names_info section)
    > Array.length (Cooking.instance_of_cooking_info section)
  in
  List.filter has_let sections
  |> List.concat_map (fun s -> Cooking.rel_context_of_cooking_cache (Cooking.create_cache s))
