Axiom anything : forall P : Prop, P.
