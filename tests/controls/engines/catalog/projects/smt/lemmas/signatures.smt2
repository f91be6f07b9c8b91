(declare-fun allowed (Int) Bool)
(declare-fun next (Int) Int)
