(** What the screen refuses. known-bugs.yaml ties each name to Rocq's issues. *)

type t =
  | Unsafe_flag
  | Fix_without_binders
  | Let_as_recursive_argument
  | Cofix_type_behind_let
  | Open_mutual_cofix
  | Let_before_match_arguments
  | Let_in_polymorphic_inductive
  | Let_in_signature
  | Let_beside_sprop
  | Vm_cast_of_functions
  | Too_many_constructors
  | Oversized_array
  | False_shift_axiom

let name = function
  | Unsafe_flag -> "unsafe-flag"
  | Fix_without_binders -> "fix-without-binders"
  | Let_as_recursive_argument -> "let-as-recursive-argument"
  | Cofix_type_behind_let -> "cofix-type-behind-let"
  | Open_mutual_cofix -> "open-mutual-cofix"
  | Let_before_match_arguments -> "let-before-match-arguments"
  | Let_in_polymorphic_inductive -> "let-in-polymorphic-inductive"
  | Let_in_signature -> "let-in-signature"
  | Let_beside_sprop -> "let-beside-sprop"
  | Vm_cast_of_functions -> "vm-cast-of-functions"
  | Too_many_constructors -> "too-many-constructors"
  | Oversized_array -> "oversized-array"
  | False_shift_axiom -> "false-shift-axiom"

(** What a definition holds: a shape, or a part that is harmless on its own. *)
type trait =
  | Refused of t
  | Cofix_with_open_type  (** Refused under a local definition. *)
  | Inductive_with_let  (** Declared or matched. Refused in a file that [Uses_sprop]. *)
  | Uses_sprop

(** The traits whose condition holds. *)
let select candidates =
  List.filter_map (fun (holds, trait) -> if holds then Some trait else None) candidates

let union a b =
  match (a, b) with
  | [], traits | traits, [] -> traits
  | _ -> List.sort_uniq compare (a @ b)
