(** The compiler's options, as far as they may differ between a warm process and its forks. *)

type binding = { folder : string; name : string; short_names : bool }

type t = {
  bindings : binding list;  (** From [-Q] and [-R], in order. *)
  output : string option;
  others : string list;
}

val parse : string list -> t
