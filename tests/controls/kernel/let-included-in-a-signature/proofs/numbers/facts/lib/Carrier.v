Module Type Base.
  Variant parcel (weight := 0) := pack (content := weight).
End Base.

Module Type Carrier.
  Include Base.
End Carrier.

Module Facts (C : Carrier).
  Lemma empty : 0 = match C.pack with C.pack _ content => content end.
  Proof. reflexivity. Qed.
End Facts.
