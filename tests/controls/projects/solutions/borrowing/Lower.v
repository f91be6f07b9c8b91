Axiom taken_for_granted : 1 = 2.
