(** The RV64I instructions: how they are encoded, and what they compute. Registers hold signed numbers. *)
From Stdlib Require Import ZArith Bool.
Open Scope Z_scope.

Definition unsigned (bits value : Z) : Z := value mod 2 ^ bits.
Definition signed (bits value : Z) : Z := (value + 2 ^ (bits - 1)) mod 2 ^ bits - 2 ^ (bits - 1).

Inductive operation := Add | Sub | Sll | Slt | Sltu | Xor | Srl | Sra | Or | And.
Inductive comparison := Equal | Less | LessUnsigned.
Inductive operand := Register (r : nat) | Constant (value : Z).

Inductive instruction :=
  (** On the low 32 or 64 [bits]. *)
| Compute (op : operation) (bits : Z) (rd rs1 : nat) (second : operand)
| AddToPc (rd : nat) (offset : Z)
| Jump (rd : nat) (offset : Z)
| JumpTo (rd rs1 : nat) (offset : Z)
  (** Taken if the comparison gives [wanted]. *)
| Branch (test : comparison) (wanted : bool) (rs1 rs2 : nat) (offset : Z)
| Load (bytes : nat) (is_signed : bool) (rd rs1 : nat) (offset : Z)
| Store (bytes : nat) (rs1 rs2 : nat) (offset : Z)
| Fence
| SystemCall
  (** [ebreak], and all that is not in RV64I. *)
| Trap.

Definition compare (test : comparison) (a b : Z) : bool :=
  match test with Equal => a =? b | Less => a <? b | LessUnsigned => unsigned 64 a <? unsigned 64 b end.

Definition compute (op : operation) (bits a b : Z) : Z :=
  signed bits
    match op with
    | Add => a + b
    | Sub => a - b
    | Sll => Z.shiftl a (b mod bits)
    | Slt => Z.b2z (compare Less a b)
    | Sltu => Z.b2z (compare LessUnsigned a b)
    | Xor => Z.lxor a b
    | Srl => Z.shiftr (unsigned bits a) (b mod bits)
    | Sra => Z.shiftr (signed bits a) (b mod bits)
    | Or => Z.lor a b
    | And => Z.land a b
    end.

Definition operation_of (funct3 funct7 bits : Z) : option operation :=
  match funct3, funct7, bits with
  | 0, 0, _ => Some Add | 0, 32, _ => Some Sub | 1, 0, _ => Some Sll | 5, 0, _ => Some Srl | 5, 32, _ => Some Sra
  | 2, 0, 64 => Some Slt | 3, 0, 64 => Some Sltu | 4, 0, 64 => Some Xor | 6, 0, 64 => Some Or | 7, 0, 64 => Some And
  | _, _, _ => None
  end.

Definition decode (word : Z) : instruction :=
  let field low count := unsigned count (Z.shiftr word low) in
  let register low := Z.to_nat (field low 5) in
  let '(rd, rs1, rs2, funct3) := (register 7, register 15, register 20, field 12 3) in
  let immediate := signed 12 (field 20 12) in
  let upper := signed 32 (field 12 20 * 2 ^ 12) in
  let computing bits funct7 second :=
    match operation_of funct3 funct7 bits with Some op => Compute op bits rd rs1 second | None => Trap end in
  (* A shift keeps its kind in the immediate's upper bits. *)
  let with_immediate bits shift_kind := computing bits (if funct3 mod 4 =? 1 then shift_kind else 0) (Constant immediate) in
  let branch test :=
    Branch test (Z.even funct3) rs1 rs2 (signed 13 (field 31 1 * 2 ^ 12 + field 7 1 * 2 ^ 11 + field 25 6 * 2 ^ 5 + field 8 4 * 2)) in
  let bytes := Z.to_nat (2 ^ (funct3 mod 4)) in
  match field 0 7, funct3 with
  | 0x37, _ => Compute Add 64 rd 0 (Constant upper)
  | 0x17, _ => AddToPc rd upper
  | 0x6f, _ => Jump rd (signed 21 (field 31 1 * 2 ^ 20 + field 12 8 * 2 ^ 12 + field 20 1 * 2 ^ 11 + field 21 10 * 2))
  | 0x67, 0 => JumpTo rd rs1 immediate
  | 0x63, (0 | 1) => branch Equal
  | 0x63, (4 | 5) => branch Less
  | 0x63, (6 | 7) => branch LessUnsigned
  | 0x03, _ => if funct3 <? 7 then Load bytes (funct3 <? 4) rd rs1 immediate else Trap
  | 0x23, _ => if funct3 <? 4 then Store bytes rs1 rs2 (signed 12 (field 25 7 * 2 ^ 5 + field 7 5)) else Trap
  | 0x13, _ => with_immediate 64 (field 26 6 * 2)
  | 0x1b, _ => with_immediate 32 (field 25 7)
  | 0x33, _ => computing 64 (field 25 7) (Register rs2)
  | 0x3b, _ => computing 32 (field 25 7) (Register rs2)
  | 0x0f, 0 => Fence
  | _, _ => if word =? 0x73 then SystemCall else Trap
  end.
