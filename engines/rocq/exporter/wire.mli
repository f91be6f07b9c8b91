(** The notation of docs/export-format.md: numbers, lists and byte strings. *)

type 'a writer = Buffer.t -> 'a -> unit

val nat : int writer
val nat64 : int64 writer
val int : int writer
val flag : bool writer
val bytes : string writer
val list : 'a writer -> 'a list writer
val array : 'a writer -> 'a array writer

(** What a function writes into an empty buffer. *)
val to_string : (Buffer.t -> unit) -> string
