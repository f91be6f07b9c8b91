(** The segments of a static riscv64 ELF file. *)
From Stdlib Require Import ZArith List Bool Strings.Byte.
Import ListNotations.
Open Scope Z_scope.

Record segment := {
  base : Z;
  size : Z;
  (** The rest is zero. *)
  content : list Z;
  readable : bool;
  writable : bool;
  executable : bool
}.

Record image := { entry : Z; segments : list segment }.

Definition value_of (b : byte) : Z := Z.of_N (Byte.to_N b).

Fixpoint little_endian (bytes : list Z) : Z :=
  match bytes with [] => 0 | low :: rest => low + 256 * little_endian rest end.

Definition slice (start count : Z) (bytes : list Z) : list Z := firstn (Z.to_nat count) (skipn (Z.to_nat start) bytes).

Definition field (start count : Z) (bytes : list Z) : Z := little_endian (slice start count bytes).

Definition segment_of (file header : list Z) : segment :=
  let flag := Z.testbit (field 4 4 header) in
  {| base := field 16 8 header; size := field 40 8 header;
     content := slice (field 8 8 header) (field 32 8 header) file;
     readable := flag 2; writable := flag 1; executable := flag 0 |}.

(** Any other file has no segments, and so fails at its first step. *)
Definition load (code : list byte) : image :=
  let file := map value_of code in
  let is_ours := (field 0 6 file =? 0x0102464c457f) && (field 16 2 file =? 2) && (field 18 2 file =? 243) in
  let header n := slice (field 32 8 file + 56 * Z.of_nat n) 56 file in
  let headers := if is_ours then map header (seq 0 (Z.to_nat (field 56 2 file))) else [] in
  {| entry := field 24 8 file; segments := map (segment_of file) (filter (fun header => field 0 4 header =? 1) headers) |}.

Definition segment_at (img : image) (address : Z) : option segment :=
  find (fun s => (base s <=? address) && (address <? base s + size s)) (segments img).

(** What a byte is at the start, if its segment has that permission. *)
Definition byte_at (permits : segment -> bool) (img : image) (address : Z) : option Z :=
  match segment_at img address with
  | Some s => if permits s then Some (nth (Z.to_nat (address - base s)) (content s) 0) else None
  | None => None
  end.

Definition mapped_size (img : image) : Z := fold_right Z.add 0 (map size (segments img)).
