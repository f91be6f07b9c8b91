# Respells the samples, and their order, for Coq 8.20.
/^Sorts\.v$/d
s/From Corelib/From Coq/
s/PrimArray/PArray/g
s/PosDef/BinPos/
s/^Abbreviation /Notation /
s/#\[warnings="-register-all"\]//
s/\(Type\|unbox_proof := unbox\)@{\(s\|Prop\); */\1@{\2|/g
s/@{s; *u}/@{s|u|}/g
