(** Memoisation by physical identity, so that a shared value is visited once.

    Keys are hashed by address: a structural hash sees only the top of a term, and
    so collides on deep ones. A key that the collector moves is merely computed
    again, and [pin] keeps that from happening. *)

module Table = Hashtbl.Make (struct
  type t = Obj.t

  let equal = ( == )
  let hash key = (Obj.obj key : int) lsr 3
end)

(** Moves every live value to the major heap, which OCaml 5 compacts only on request. *)
let pin = Gc.minor

(** [memoize f] is the function [self] such that [self key = f self key]. *)
let memoize (f : ('key -> 'value) -> 'key -> 'value) : 'key -> 'value =
  let table = Table.create 16 in
  let rec self key =
    match Table.find_opt table (Obj.repr key) with
    | Some value -> value
    | None ->
        let value = f self key in
        Table.add table (Obj.repr key) value;
        value
  in
  self
