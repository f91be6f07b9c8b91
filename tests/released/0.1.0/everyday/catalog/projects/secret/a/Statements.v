Definition right := 0 = 0.
Definition also_right := 1 = 1.
Definition wrong := 0 = 1.
