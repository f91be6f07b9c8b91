type 'a writer = Buffer.t -> 'a -> unit

let rec nat out n =
  if n < 0 then invalid_arg "a negative count or index"
  else if n < 0x80 then Buffer.add_uint8 out n
  else begin
    Buffer.add_uint8 out (n land 0x7f lor 0x80);
    nat out (n lsr 7)
  end

let nat64 out n =
  let low = Int64.to_int n land 0x7f and high = Int64.(to_int (shift_right_logical n 7)) in
  if high = 0 then nat out low
  else begin
    Buffer.add_uint8 out (low lor 0x80);
    nat out high
  end

let int out n = nat out (if n >= 0 then 2 * n else (-2 * n) - 1)
let flag out set = nat out (Bool.to_int set)

let bytes out string =
  nat out (String.length string);
  Buffer.add_string out string

let list item out items =
  nat out (List.length items);
  List.iter (item out) items

let array item out items =
  nat out (Array.length items);
  Array.iter (item out) items

let to_string write =
  let out = Buffer.create 64 in
  write out;
  Buffer.contents out
