(** A small RISC-V machine: RV64I, and four system calls. Anything else fails.

    It is an example, and no model of Linux. Every register starts at zero, so a program has no stack, arguments or
    environment. It can open "input.bin" once, read it, write to standard output, and exit. No call ever falls short. *)
From Stdlib Require Import ZArith List Bool.
Require Import Forms Elf Instructions.
Import ListNotations.
Open Scope Z_scope.

(** The bytes that have been stored, newest first, by address. *)
Definition memory := list (Z * Z).

Record machine := { pc : Z; registers : list Z; stored : memory; is_open : bool; unread : input; written : list Z }.

Inductive next := Continue (m : machine) | Stop (e : ending).

Definition get (r : nat) (m : machine) : Z := nth r (registers m) 0.

Fixpoint replace (n : nat) (value : Z) (values : list Z) : list Z :=
  match n, values with
  | _, [] => []
  | O, _ :: rest => value :: rest
  | S n, first :: rest => first :: replace n value rest
  end.

(** Goes on at [target], with [value] in register [r]. Register 0 stays zero. *)
Definition proceed (target : Z) (r : nat) (value : Z) (m : machine) : next :=
  let registers := match r with O => registers m | _ => replace r value (registers m) end in
  Continue (Build_machine target registers (stored m) (is_open m) (unread m) (written m)).

Fixpoint recall (address : Z) (mem : memory) (otherwise : Z) : Z :=
  match mem with [] => otherwise | (at_address, value) :: older => if at_address =? address then value else recall address older otherwise end.

(** These two go on with [continue], or fail at a byte that is not permitted. *)
Fixpoint read (img : image) (mem : memory) (address : Z) (count : nat) (continue : list Z -> next) : next :=
  match count with
  | O => continue []
  | S count =>
      match byte_at readable img address with
      | Some initial => read img mem (address + 1) count (fun rest => continue (recall address mem initial :: rest))
      | None => Stop Failed
      end
  end.

Fixpoint write (img : image) (mem : memory) (address : Z) (bytes : list Z) (continue : memory -> next) : next :=
  match bytes with
  | [] => continue mem
  | first :: rest => if byte_at writable img address then write img ((address, first) :: mem) (address + 1) rest continue else Stop Failed
  end.

Fixpoint bytes_of (count : nat) (value : Z) : list Z :=
  match count with O => [] | S count => value mod 256 :: bytes_of count (value / 256) end.

(** "input.bin", and the zero that ends it. *)
Definition input_name : list Z := [105; 110; 112; 117; 116; 46; 98; 105; 110; 0].

Definition system_call (img : image) (m : machine) : next :=
  let '(number, a0, a1, a2) := (get 17 m, get 10 m, get 11 m, get 12 m) in
  let return_with result mem is_open unread written :=
    proceed (pc m + 4) 10 result (Build_machine (pc m) (registers m) mem is_open unread written) in
  if (number =? 56) && (a0 =? -100) && (a2 =? 0) && negb (is_open m) then
    read img (stored m) a1 (length input_name) (fun name =>
      if little_endian name =? little_endian input_name then return_with 3 (stored m) true (unread m) (written m) else Stop Failed)
  else if (number =? 63) && (a0 =? 3) && (0 <=? a2) && is_open m then
    let bytes := map value_of (firstn (Z.to_nat a2) (unread m)) in
    write img (stored m) a1 bytes (fun mem =>
      return_with (Z.of_nat (length bytes)) mem true (skipn (Z.to_nat a2) (unread m)) (written m))
  else if (number =? 64) && (a0 =? 1) && (0 <=? a2) then
    read img (stored m) a1 (Z.to_nat a2) (fun bytes => return_with a2 (stored m) (is_open m) (unread m) (written m ++ bytes))
  else if number =? 93 then Stop (Exited (a0 mod 256) (written m))
  else Stop Failed.

Definition execute (img : image) (i : instruction) (m : machine) : next :=
  let after := pc m + 4 in
  match i with
  | Compute op bits rd rs1 second =>
      proceed after rd (compute op bits (get rs1 m) match second with Register r => get r m | Constant value => value end) m
  | AddToPc rd offset => proceed after rd (signed 64 (pc m + offset)) m
  | Jump rd offset => proceed (pc m + offset) rd after m
  | JumpTo rd rs1 offset => proceed (2 * (signed 64 (get rs1 m + offset) / 2)) rd after m
  | Branch test wanted rs1 rs2 offset =>
      proceed (if eqb wanted (compare test (get rs1 m) (get rs2 m)) then pc m + offset else after) 0 0 m
  | Load count is_signed rd rs1 offset =>
      read img (stored m) (signed 64 (get rs1 m + offset)) count (fun bytes =>
        proceed after rd (if is_signed then signed (8 * Z.of_nat count) (little_endian bytes) else little_endian bytes) m)
  | Store count rs1 rs2 offset =>
      write img (stored m) (signed 64 (get rs1 m + offset)) (bytes_of count (get rs2 m)) (fun mem =>
        Continue (Build_machine after (registers m) mem (is_open m) (unread m) (written m)))
  | Fence => proceed after 0 0 m
  | SystemCall => system_call img m
  | Trap => Stop Failed
  end.

(** Only code that cannot change is run. *)
Definition fetch (img : image) (address : Z) : instruction :=
  let code offset := byte_at (fun s => executable s && negb (writable s)) img (address + offset) in
  match address mod 4, code 0, code 1, code 2, code 3 with
  | 0, Some a, Some b, Some c, Some d => decode (little_endian [a; b; c; d])
  | _, _, _, _, _ => Trap
  end.

Definition advance (img : image) (m : machine) : next := execute img (fetch img (pc m)) m.

Definition begin (img : image) (i : input) : next := Continue (Build_machine (entry img) (repeat 0 32) [] false i []).

Definition on_image (img : image) : program := {|
  state := next;
  start := begin img;
  step s t := exists m, s = Continue m /\ t = advance img m;
  ended s := match s with Stop e => Some e | Continue _ => None end;
  memory_used _ := mapped_size img
|}.

(** The program in the bytes of an ELF file. *)
Definition program_of (code : list byte) : program := on_image (load code).
