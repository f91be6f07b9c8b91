package term

import (
	"fmt"
	"io"
	"strconv"
)

var operators = map[Op]string{
	Add: "bvadd", Sub: "bvsub", Mul: "bvmul",
	UnsignedDiv: "bvudiv", SignedDiv: "bvsdiv", UnsignedRem: "bvurem", SignedRem: "bvsrem",
	BitAnd: "bvand", BitOr: "bvor", BitXor: "bvxor",
	ShiftLeft: "bvshl", UnsignedShiftRight: "bvlshr", SignedShiftRight: "bvashr",
	Equal: "=", UnsignedLess: "bvult", SignedLess: "bvslt",
}

// String gives its name in SMT-LIB.
func (t Term) String() string {
	if t.IsConstant() {
		return fmt.Sprintf("(_ bv%d %d)", t.Bits, t.Width)
	}
	return "t" + strconv.Itoa(t.node.id)
}

// Define writes what gives that name its meaning, unless it is among those that are defined.
func (t Term) Define(to io.Writer, defined map[Term]bool) {
	if t.IsConstant() || defined[t] {
		return
	}
	defined[t] = true
	for _, operand := range t.node.operands {
		operand.Define(to, defined)
	}
	switch t.node.op {
	case variable:
		fmt.Fprintf(to, "(declare-const %v (_ BitVec %d))\n", t, t.Width)
	case function:
		fmt.Fprintf(to, "(declare-fun %v ((_ BitVec 64)) (_ BitVec %d))\n", t, t.Width)
	default:
		fmt.Fprintf(to, "(define-fun %v () (_ BitVec %d) %s)\n", t, t.Width, t.node.text())
	}
}

func (n *node) text() string {
	a, b, c := n.operands[0], n.operands[1], n.operands[2]
	switch n.op {
	case apply:
		return fmt.Sprintf("(%v %v)", a, b)
	case choice:
		return fmt.Sprintf("(ite (= %v #b1) %v %v)", a, b, c)
	case truncate:
		return fmt.Sprintf("((_ extract %d 0) %v)", n.width-1, a)
	case zeroExtend:
		return fmt.Sprintf("((_ zero_extend %d) %v)", n.width-a.Width, a)
	case signExtend:
		return fmt.Sprintf("((_ sign_extend %d) %v)", n.width-a.Width, a)
	case Equal, UnsignedLess, SignedLess:
		return fmt.Sprintf("(ite (%s %v %v) #b1 #b0)", operators[n.op], a, b)
	}
	return fmt.Sprintf("(%s %v %v)", operators[n.op], a, b)
}
