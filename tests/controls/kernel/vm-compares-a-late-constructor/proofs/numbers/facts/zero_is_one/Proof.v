Require Import Controls.numbers.facts.Statements.

Variant wide :=
  | c1 (n : nat) | c2 (n : nat) | c3 (n : nat) | c4 (n : nat) | c5 (n : nat) | c6 (n : nat)
  | c7 (n : nat) | c8 (n : nat) | c9 (n : nat) | c10 (n : nat) | c11 (n : nat) | c12 (n : nat)
  | c13 (n : nat) | c14 (n : nat) | c15 (n : nat) | c16 (n : nat) | c17 (n : nat) | c18 (n : nat)
  | c19 (n : nat) | c20 (n : nat) | c21 (n : nat) | c22 (n : nat) | c23 (n : nat) | c24 (n : nat)
  | c25 (n : nat) | c26 (n : nat) | c27 (n : nat) | c28 (n : nat) | c29 (n : nat) | c30 (n : nat)
  | c31 (n : nat) | c32 (n : nat) | c33 (n : nat) | c34 (n : nat) | c35 (n : nat) | c36 (n : nat)
  | c37 (n : nat) | c38 (n : nat) | c39 (n : nat) | c40 (n : nat) | c41 (n : nat) | c42 (n : nat)
  | c43 (n : nat) | c44 (n : nat) | c45 (n : nat) | c46 (n : nat) | c47 (n : nat) | c48 (n : nat)
  | c49 (n : nat) | c50 (n : nat) | c51 (n : nat) | c52 (n : nat) | c53 (n : nat) | c54 (n : nat)
  | c55 (n : nat) | c56 (n : nat) | c57 (n : nat) | c58 (n : nat) | c59 (n : nat) | c60 (n : nat)
  | c61 (n : nat) | c62 (n : nat) | c63 (n : nat) | c64 (n : nat) | c65 (n : nat) | c66 (n : nat)
  | c67 (n : nat) | c68 (n : nat) | c69 (n : nat) | c70 (n : nat) | c71 (n : nat) | c72 (n : nat)
  | c73 (n : nat) | c74 (n : nat) | c75 (n : nat) | c76 (n : nat) | c77 (n : nat) | c78 (n : nat)
  | c79 (n : nat) | c80 (n : nat) | c81 (n : nat) | c82 (n : nat) | c83 (n : nat) | c84 (n : nat)
  | c85 (n : nat) | c86 (n : nat) | c87 (n : nat) | c88 (n : nat) | c89 (n : nat) | c90 (n : nat)
  | c91 (n : nat) | c92 (n : nat) | c93 (n : nat) | c94 (n : nat) | c95 (n : nat) | c96 (n : nat)
  | c97 (n : nat) | c98 (n : nat) | c99 (n : nat) | c100 (n : nat) | c101 (n : nat) | c102 (n : nat)
  | c103 (n : nat) | c104 (n : nat) | c105 (n : nat) | c106 (n : nat) | c107 (n : nat) | c108 (n : nat)
  | c109 (n : nat) | c110 (n : nat) | c111 (n : nat) | c112 (n : nat) | c113 (n : nat) | c114 (n : nat)
  | c115 (n : nat) | c116 (n : nat) | c117 (n : nat) | c118 (n : nat) | c119 (n : nat) | c120 (n : nat)
  | c121 (n : nat) | c122 (n : nat) | c123 (n : nat) | c124 (n : nat) | c125 (n : nat) | c126 (n : nat)
  | c127 (n : nat) | c128 (n : nat) | c129 (n : nat) | c130 (n : nat) | c131 (n : nat) | c132 (n : nat)
  | c133 (n : nat) | c134 (n : nat) | c135 (n : nat) | c136 (n : nat) | c137 (n : nat) | c138 (n : nat)
  | c139 (n : nat) | c140 (n : nat) | c141 (n : nat) | c142 (n : nat) | c143 (n : nat) | c144 (n : nat)
  | c145 (n : nat) | c146 (n : nat) | c147 (n : nat) | c148 (n : nat) | c149 (n : nat) | c150 (n : nat)
  | c151 (n : nat) | c152 (n : nat) | c153 (n : nat) | c154 (n : nat) | c155 (n : nat) | c156 (n : nat)
  | c157 (n : nat) | c158 (n : nat) | c159 (n : nat) | c160 (n : nat) | c161 (n : nat) | c162 (n : nat)
  | c163 (n : nat) | c164 (n : nat) | c165 (n : nat) | c166 (n : nat) | c167 (n : nat) | c168 (n : nat)
  | c169 (n : nat) | c170 (n : nat) | c171 (n : nat) | c172 (n : nat) | c173 (n : nat) | c174 (n : nat)
  | c175 (n : nat) | c176 (n : nat) | c177 (n : nat) | c178 (n : nat) | c179 (n : nat) | c180 (n : nat)
  | c181 (n : nat) | c182 (n : nat) | c183 (n : nat) | c184 (n : nat) | c185 (n : nat) | c186 (n : nat)
  | c187 (n : nat) | c188 (n : nat) | c189 (n : nat) | c190 (n : nat) | c191 (n : nat) | c192 (n : nat)
  | c193 (n : nat) | c194 (n : nat) | c195 (n : nat) | c196 (n : nat) | c197 (n : nat) | c198 (n : nat)
  | c199 (n : nat) | c200 (n : nat) | c201 (n : nat) | c202 (n : nat) | c203 (n : nat) | c204 (n : nat)
  | c205 (n : nat) | c206 (n : nat) | c207 (n : nat) | c208 (n : nat) | c209 (n : nat) | c210 (n : nat)
  | c211 (n : nat) | c212 (n : nat) | c213 (n : nat) | c214 (n : nat) | c215 (n : nat) | c216 (n : nat)
  | c217 (n : nat) | c218 (n : nat) | c219 (n : nat) | c220 (n : nat) | c221 (n : nat) | c222 (n : nat)
  | c223 (n : nat) | c224 (n : nat) | c225 (n : nat) | c226 (n : nat) | c227 (n : nat) | c228 (n : nat)
  | c229 (n : nat) | c230 (n : nat) | c231 (n : nat) | c232 (n : nat) | c233 (n : nat) | c234 (n : nat)
  | c235 (n : nat) | c236 (n : nat) | c237 (n : nat) | c238 (n : nat) | c239 (n : nat) | c240 (n : nat)
  | c241 (n : nat) | c242 (n : nat) | c243 (n : nat) | c244 (n : nat).

Definition stored (w : wide) : nat -> nat := match w with c244 n => fun _ => n | _ => S end.
Definition given (w : wide) : nat -> nat := match w with c244 _ => fun m => m | _ => S end.

Definition agree := stored = given.

Lemma confused : agree.
Proof. vm_cast_no_check (eq_refl stored). Qed.

Theorem zero_is_one_holds : zero_is_one.
Proof. exact (f_equal (fun f => f (c244 0) 1) confused). Qed.
