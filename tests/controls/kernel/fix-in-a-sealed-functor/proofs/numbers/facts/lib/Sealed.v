Module Type Nothing. End Nothing.

Module Type Everything.
  Parameter anything : forall P : Prop, bool -> P.
End Everything.

Module Make (N : Nothing) : Everything.
  Definition anything : forall P : Prop, bool -> P.
  Proof.
    intro P.
    abstract (
      fix outer 1; intro b;
      pose (dead := fun e : Empty_set => match e return bool with end);
      pose (same := fun c : bool => c);
      apply outer; revert b; fix inner 1; exact same).
  Defined.
End Make.
