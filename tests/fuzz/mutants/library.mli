(** A compiled library as Rocq's own kernel sees it. *)

type original = { name : string; declaration : Declarations.constant_body; body : Constr.t }

(** The environment after the library and all that it loads, with the virtual machine off. *)
val environment : Load_path.t -> Vo_file.t -> Environ.env

(** Its constants that have a body of at most [size] nodes, and no private universes. *)
val originals : Load_path.t -> Vo_file.t -> size:int -> original array
