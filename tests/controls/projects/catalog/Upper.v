Theorem false_of_a_later_file : 1 = 2.
Admitted.
