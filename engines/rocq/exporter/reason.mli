(** An exception of OCaml or of Rocq, as one line of UTF-8. *)
val of_exception : exn -> string
