(** What the screen refuses. known-bugs.yaml ties each name to Rocq's issues. *)

type t =
  | Unsafe_flag
  | Fix_without_binders
  | Let_as_recursive_argument
  | Cofix_type_behind_let
  | Open_mutual_cofix
  | Match_argument_of_variable_type
  | Let_in_polymorphic_inductive
  | Let_in_signature
  | Let_beside_sprop
  | Vm_cast_of_functions
  | Variable_behind_unused_let
  | Too_many_constructors
  | Open_array_as_argument
  | Oversized_array
  | False_shift_axiom

let name = function
  | Unsafe_flag -> "unsafe-flag"
  | Fix_without_binders -> "fix-without-binders"
  | Let_as_recursive_argument -> "let-as-recursive-argument"
  | Cofix_type_behind_let -> "cofix-type-behind-let"
  | Open_mutual_cofix -> "open-mutual-cofix"
  | Match_argument_of_variable_type -> "match-argument-of-variable-type"
  | Let_in_polymorphic_inductive -> "let-in-polymorphic-inductive"
  | Let_in_signature -> "let-in-signature"
  | Let_beside_sprop -> "let-beside-sprop"
  | Vm_cast_of_functions -> "vm-cast-of-functions"
  | Variable_behind_unused_let -> "variable-behind-unused-let"
  | Too_many_constructors -> "too-many-constructors"
  | Open_array_as_argument -> "open-array-as-argument"
  | Oversized_array -> "oversized-array"
  | False_shift_axiom -> "false-shift-axiom"

(** What a definition holds: a shape, or a part that is harmless on its own. *)
type trait =
  | Refused of t
  | Cofix_with_open_type  (** Refused under a local definition. *)
  | Disguised_alias  (** Refused where the virtual machine compiles it. *)
  | Inductive_with_let  (** Declared or matched. Refused in a file that [Uses_sprop]. *)
  | Uses_sprop

(** The traits whose condition holds. *)
let select candidates =
  List.filter_map (fun (holds, trait) -> if holds then Some trait else None) candidates

let union a b =
  match (a, b) with
  | [], traits | traits, [] -> traits
  | _ -> List.sort_uniq compare (a @ b)
