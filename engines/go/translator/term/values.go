package term

// fold computes as SMT-LIB does. That is as Go does, but for a division by zero, which has a result here.
func fold(op Op, left, right Term) Term {
	a, b, width := left.Bits, right.Bits, left.Width
	switch {
	case b == 0 && (op == UnsignedRem || op == SignedRem):
		return left
	case b == 0 && op == SignedDiv && left.Signed() < 0:
		return Constant(width, 1)
	case b == 0 && (op == UnsignedDiv || op == SignedDiv):
		return Constant(width, ^uint64(0))
	}
	switch op {
	case Add:
		return Constant(width, a+b)
	case Sub:
		return Constant(width, a-b)
	case Mul:
		return Constant(width, a*b)
	case UnsignedDiv:
		return Constant(width, a/b)
	case SignedDiv:
		return Constant(width, uint64(left.Signed()/right.Signed()))
	case UnsignedRem:
		return Constant(width, a%b)
	case SignedRem:
		return Constant(width, uint64(left.Signed()%right.Signed()))
	case BitAnd:
		return Constant(width, a&b)
	case BitOr:
		return Constant(width, a|b)
	case BitXor:
		return Constant(width, a^b)
	case ShiftLeft:
		return Constant(width, a<<b)
	case UnsignedShiftRight:
		return Constant(width, a>>b)
	case SignedShiftRight:
		return Constant(width, uint64(left.Signed()>>b))
	case Equal:
		return Bool(a == b)
	case UnsignedLess:
		return Bool(a < b)
	case SignedLess:
		return Bool(left.Signed() < right.Signed())
	}
	panic("not a binary operator")
}

// Set holds values of a byte.
type Set [4]uint64

func (s Set) Has(value int) bool {
	return s[value/64]>>(value%64)&1 == 1
}

func (s Set) Intersect(other Set) Set {
	return Set{s[0] & other[0], s[1] & other[1], s[2] & other[2], s[3] & other[3]}
}

// IsSmall says whether it is a variable of at most one byte.
func (t Term) IsSmall() bool {
	return t.node != nil && t.node.op == variable && t.Width <= 8
}

// Truth is for a condition whose only unknown is small. It gives that variable, and the values for which the condition holds.
func (t Term) Truth() (Term, Set, bool) {
	unknowns := t.Unknowns()
	if len(unknowns) != 1 || !unknowns[0].IsSmall() {
		return Term{}, Set{}, false
	}
	if t.node.truth == nil {
		t.node.truth = &Set{}
		for value := uint64(0); value < 1<<unknowns[0].Width; value++ {
			known := map[Term]Term{unknowns[0]: Constant(unknowns[0].Width, value)}
			t.node.truth[value/64] |= t.evaluate(known).Bits << (value % 64)
		}
	}
	return unknowns[0], *t.node.truth, true
}

func (t Term) evaluate(known map[Term]Term) Term {
	if t.IsConstant() {
		return t
	} else if value, isKnown := known[t]; isKnown {
		return value
	}
	operand := func(number int) Term { return t.node.operands[number].evaluate(known) }
	switch op := t.node.op; op {
	case choice:
		known[t] = operand(2 - int(operand(0).Bits))
	case truncate, zeroExtend, signExtend:
		known[t] = Resize(operand(0), t.Width, op == signExtend)
	default:
		known[t] = fold(op, operand(0), operand(1))
	}
	return known[t]
}
