(declare-fun next (Int) Int)
