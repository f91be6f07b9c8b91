(** The shapes that stand in inductive declarations. Numbers in brackets are Rocq's issues.

    Local definitions are read from the contexts that the kernel has normalised, since a
    definition or a cast can hide them in the types as written. *)

open Declarations
open Shape

let lets context = List.filter_map Context.Rel.Declaration.get_value context

(** The contexts that a match can bind. Each one ends with the parameters. *)
let contexts block =
  Array.to_list block.mind_packets
  |> List.concat_map (fun packet ->
         packet.mind_arity_ctxt :: List.map fst (Array.to_list packet.mind_nf_lc))

(** Module subtyping compares inductive types up to their local definitions (22387). *)
let has_let block = List.exists (fun context -> lets context <> []) (contexts block)

(** Whether a match binds a [let]: those among the parameters are not bound. *)
let match_binds_let block =
  Array.exists
    (fun packet ->
      packet.mind_nrealdecls <> packet.mind_nrealargs
      || packet.mind_consnrealdecls <> packet.mind_consnrealargs)
    block.mind_packets

let names_universe _depth term =
  match Constr.kind term with
  | Sort sort -> not (Sorts.is_small sort)
  | Const (_, instance) | Ind (_, instance) | Construct (_, instance)
  | Case (_, instance, _, _, _, _, _) | Array (instance, _, _, _) ->
      not (UVars.Instance.is_empty instance)
  | _ -> false

(** The universes in a [let]'s value are instantiated wrongly (21970, 22391) and left out
    of variance inference (22383). A sort variable can stand in any binder, unnamed. *)
let has_polymorphic_let block =
  match block.mind_universes with
  | Monomorphic -> false
  | Polymorphic bound ->
      let sort_variables, _ = UVars.AbstractContext.size bound in
      let is_polymorphic value = sort_variables > 0 || Subterms.exists names_universe value in
      match_binds_let block && List.exists is_polymorphic (List.concat_map lets (contexts block))

(** Past OCaml's last tag, the virtual machine misnumbers a branch's variables (22760). *)
let outgrows_tags packet = packet.mind_nb_args >= Obj.last_non_constant_constructor_tag

(** Only definitional UIP lets a lone constant constructor in SProp escape squashing. *)
let relies_on_uip packet =
  Sorts.is_sprop packet.mind_sort
  && Option.is_empty packet.mind_squashed
  && packet.mind_consnrealdecls = [| 0 |]

(** The traits of a block, apart from those of its terms. *)
let of_block block =
  select
    [
      (Array.exists relies_on_uip block.mind_packets, Refused Unsafe_flag);
      (has_polymorphic_let block, Refused Let_in_polymorphic_inductive);
      (Array.exists outgrows_tags block.mind_packets, Refused Too_many_constructors);
      (match_binds_let block, Inductive_with_let);
    ]

(** The terms of a block. The parameters are part of each type. *)
let terms block =
  Array.to_list block.mind_packets
  |> List.concat_map (fun packet -> packet.mind_user_arity :: Array.to_list packet.mind_user_lc)
