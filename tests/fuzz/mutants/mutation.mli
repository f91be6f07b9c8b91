(** Small random changes to a term. *)

(** The term with one subterm changed, if the one that was picked can be. The levels, constants and
    subterms that it puts in come from [term] and [donor]. *)
val mutate : Environ.env -> Random.State.t -> donor:Constr.t -> Constr.t -> Constr.t option
