(** What can be said of an encoder and its decoder. *)

(** Decoding gives back whatever was encoded. *)
Definition round_trips {A B : Type} (encode : A -> B) (decode : B -> A) : Prop :=
  forall input, decode (encode input) = input.

(** No two inputs have the same encoding. *)
Definition injective {A B : Type} (encode : A -> B) : Prop :=
  forall first second, encode first = encode second -> first = second.

Lemma round_trips_injective {A B : Type} (encode : A -> B) decode :
  round_trips encode decode -> injective encode.
Proof. intros back first second same. rewrite <- (back first), same. apply back. Qed.
