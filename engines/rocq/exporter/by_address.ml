include Hashtbl.Make (struct
  type t = Constr.t * int

  let equal (term, number) (term', number') = term == term' && Int.equal number number'
  let hash (term, number) = ((Obj.magic term : int) lsr 2) + (number * 40503)
end)

let pin = Gc.minor
