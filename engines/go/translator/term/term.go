// Package term has expressions over machine integers. A truth value is an integer of one bit.
package term

import "slices"

// Term is a constant or an expression. Two that are built alike are equal.
type Term struct {
	node *node
	// Bits is a constant's value, with zeros above its width.
	Bits  uint64
	Width uint8
}

type Op uint8

const (
	variable Op = iota
	function
	apply
	choice
	truncate
	zeroExtend
	signExtend
	Add
	Sub
	Mul
	UnsignedDiv
	SignedDiv
	UnsignedRem
	SignedRem
	BitAnd
	BitOr
	BitXor
	ShiftLeft
	UnsignedShiftRight
	SignedShiftRight
	Equal
	UnsignedLess
	SignedLess
)

type shape struct {
	op       Op
	width    uint8
	operands [3]Term
}

type node struct {
	shape
	id       int
	unknowns []Term
	truth    *Set
}

var (
	True  = Constant(1, 1)
	False = Constant(1, 0)
	nodes = map[shape]*node{}
)

func Constant(width uint8, bits uint64) Term {
	return Term{Bits: bits << (64 - width) >> (64 - width), Width: width}
}

// Int is a constant of Go's type int.
func Int(value int) Term {
	return Constant(64, uint64(value))
}

func Bool(value bool) Term {
	if value {
		return True
	}
	return False
}

func Variable(width uint8, number int) Term {
	return intern(variable, width, Int(number))
}

// Array is an unknown function from an int.
func Array(width uint8, number int) func(Term) Term {
	unknown := intern(function, width, Int(number))
	return func(index Term) Term { return intern(apply, width, unknown, index) }
}

func intern(op Op, width uint8, operands ...Term) Term {
	key := shape{op: op, width: width}
	copy(key.operands[:], operands)
	if known := nodes[key]; known != nil {
		return Term{node: known, Width: width}
	}
	made := Term{node: &node{shape: key, id: len(nodes)}, Width: width}
	nodes[key] = made.node
	if op == variable || op == function {
		made.node.unknowns = []Term{made}
	}
	for _, operand := range key.operands {
		for _, unknown := range operand.Unknowns() {
			if !slices.Contains(made.node.unknowns, unknown) {
				made.node.unknowns = append(made.node.unknowns, unknown)
			}
		}
	}
	return made
}

func (t Term) IsConstant() bool {
	return t.node == nil
}

// Signed is a constant's value in two's complement.
func (t Term) Signed() int64 {
	return int64(t.Bits<<(64-t.Width)) >> (64 - t.Width)
}

// Unknowns are the variables and arrays that it depends on.
func (t Term) Unknowns() []Term {
	if t.node == nil {
		return nil
	}
	return t.node.unknowns
}

func Binary(op Op, left, right Term) Term {
	isCommutative := op == Add || op == Mul || op == BitAnd || op == BitOr || op == BitXor || op == Equal
	if left.IsConstant() && right.IsConstant() {
		return fold(op, left, right)
	} else if left.IsConstant() && isCommutative {
		left, right = right, left
	}
	zero, ones := Constant(left.Width, 0), Constant(left.Width, ^uint64(0))
	switch {
	case op == Sub && right.IsConstant():
		return Binary(Add, left, fold(Sub, zero, right))
	case right == zero && (op == Add || op == BitOr || op == BitXor), right == ones && op == BitAnd:
		return left
	case right == zero && op == BitAnd, right == ones && op == BitOr:
		return right
	case left == right && op >= Equal:
		return Bool(op == Equal)
	case (op == Add || op == BitXor) && right.IsConstant() && left.node.op == op && left.node.operands[1].IsConstant():
		return Binary(op, left.node.operands[0], fold(op, left.node.operands[1], right))
	case op >= Equal:
		return intern(op, 1, left, right)
	}
	return intern(op, left.Width, left, right)
}

// Choose is yes if the condition holds, and otherwise no.
func Choose(condition, yes, no Term) Term {
	switch {
	case condition == True || yes == no:
		return yes
	case condition == False:
		return no
	}
	return intern(choice, yes.Width, condition, yes, no)
}

// Resize converts as Go does.
func Resize(t Term, width uint8, isSigned bool) Term {
	switch {
	case t.IsConstant() && isSigned:
		return Constant(width, uint64(t.Signed()))
	case t.IsConstant():
		return Constant(width, t.Bits)
	case width == t.Width:
		return t
	case width < t.Width:
		return intern(truncate, width, t)
	case isSigned:
		return intern(signExtend, width, t)
	}
	return intern(zeroExtend, width, t)
}

func (t Term) Not() Term              { return Binary(BitXor, t, Constant(t.Width, ^uint64(0))) }
func (t Term) And(other Term) Term    { return Binary(BitAnd, t, other) }
func (t Term) Or(other Term) Term     { return Binary(BitOr, t, other) }
func (t Term) Plus(other Term) Term   { return Binary(Add, t, other) }
func (t Term) Minus(other Term) Term  { return Binary(Sub, t, other) }
func (t Term) Equals(other Term) Term { return Binary(Equal, t, other) }

// Below and AtMost compare without signs, so a negative index is out of any range.
func (t Term) Below(other Term) Term  { return Binary(UnsignedLess, t, other) }
func (t Term) AtMost(other Term) Term { return other.Below(t).Not() }
