open Names
open Declarations

type original = { name : string; declaration : constant_body; body : Constr.t }

let environment load_path file =
  let loaded = Hashtbl.create 64 in
  let rec load env file =
    let require env name =
      if Hashtbl.mem loaded name then env
      else begin
        Hashtbl.add loaded name ();
        load env (Vo_file.find load_path name)
      end
    in
    let env = List.fold_left require env (Vo_file.requires file) in
    let sorts, levels = Safe_typing.univs_of_library (Vo_file.compiled file) in
    let body = Safe_typing.module_of_library (Vo_file.compiled file) in
    env
    |> Environ.push_qualities ~rigid:true sorts
    |> Environ.push_context_set ~strict:true levels
    |> Modops.add_retroknowledge (Mod_declarations.mod_retroknowledge body)
    |> Modops.add_module (MPfile (Vo_file.name file)) body
  in
  let flags = { (Environ.typing_flags Environ.empty_env) with enable_VM = false; enable_native_compiler = false } in
  load (Environ.set_typing_flags flags Environ.empty_env) file

let is_within size term =
  let rec count left term = if left < 0 then left else Constr.fold count (left - 1) term in
  count size term >= 0

let originals load_path file ~size =
  let owners = Hashtbl.create 8 in
  let owner path =
    let name = DirPath.to_string path in
    if not (Hashtbl.mem owners name) then Hashtbl.add owners name (Vo_file.find load_path name);
    Hashtbl.find owners name
  in
  let body declaration =
    match declaration.const_body with
    | Def body -> Some body
    | OpaqueDef proof -> (
        let substitutions, sections, library, handle = Opaqueproof.repr proof in
        let stored = Vo_file.proof (owner library) handle in
        if not (is_within size (fst stored)) then None
        else
          match Discharge.cook_opaque_proofterm sections stored with
          | _, PrivatePolymorphic levels when not (Univ.ContextSet.is_empty levels) -> None
          | body, _ -> Some (Mod_subst.subst_mps_list substitutions body))
    | Undef _ | Primitive _ | Symbol _ -> None
  in
  let rec within module_ =
    match Mod_declarations.mod_type module_ with
    | MoreFunctor _ -> []
    | NoFunctor fields -> (
        fields
        |> List.concat_map @@ function
           | label, SFBconst declaration -> (
               match body declaration with
               | Some body when is_within size body -> [ { name = Id.to_string label; declaration; body } ]
               | _ -> [])
           | _, SFBmodule inner -> within inner
           | _ -> [])
  in
  Array.of_list (within (Safe_typing.module_of_library (Vo_file.compiled file)))
