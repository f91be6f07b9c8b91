package machine

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
	"proofhouse/term"
)

// Without signs, and with them.
var arithmetic = map[token.Token][2]term.Op{
	token.ADD: {term.Add, term.Add},
	token.SUB: {term.Sub, term.Sub},
	token.MUL: {term.Mul, term.Mul},
	token.QUO: {term.UnsignedDiv, term.SignedDiv},
	token.REM: {term.UnsignedRem, term.SignedRem},
	token.AND: {term.BitAnd, term.BitAnd},
	token.OR:  {term.BitOr, term.BitOr},
	token.XOR: {term.BitXor, term.BitXor},
	token.SHL: {term.ShiftLeft, term.ShiftLeft},
	token.SHR: {term.UnsignedShiftRight, term.SignedShiftRight},
	token.LSS: {term.UnsignedLess, term.SignedLess},
}

func (m *Machine) binary(instruction *ssa.BinOp) Value {
	left, right, op := m.get(instruction.X), m.get(instruction.Y), instruction.Op
	switch typed := instruction.X.Type(); {
	case op == token.EQL:
		return m.equal(left, right, typed)
	case op == token.NEQ:
		return m.equal(left, right, typed).Not()
	case isString(typed) && op == token.ADD:
		joined := m.join(as[Slice](left), as[Slice](right), byteType)
		joined.array.object.isConstant = true
		return joined
	case isString(typed):
		return compute(op, as[term.Term](m.model("CompareString", left, right)), zero, true)
	}
	a, b := as[term.Term](left), as[term.Term](right)
	_, isSigned := m.scalar(instruction.X.Type())
	switch op {
	case token.QUO, token.REM:
		m.require(b.Equals(term.Constant(b.Width, 0)).Not(), "integer divide by zero")
	case token.SHL, token.SHR:
		if _, mayBeNegative := m.scalar(instruction.Y.Type()); mayBeNegative {
			m.require(compute(token.GEQ, b, term.Constant(b.Width, 0), true), "negative shift amount")
		}
		// Every count from the width on does the same, and that fits in any integer.
		width := term.Constant(b.Width, uint64(a.Width))
		b = term.Resize(term.Choose(b.Below(width), b, width), a.Width, false)
	}
	return compute(op, a, b, isSigned)
}

func compute(op token.Token, a, b term.Term, isSigned bool) term.Term {
	switch op {
	case token.AND_NOT:
		return a.And(b.Not())
	case token.GTR:
		return compute(token.LSS, b, a, isSigned)
	case token.LEQ:
		return compute(token.LSS, b, a, isSigned).Not()
	case token.GEQ:
		return compute(token.LSS, a, b, isSigned).Not()
	}
	if isSigned {
		return term.Binary(arithmetic[op][1], a, b)
	}
	return term.Binary(arithmetic[op][0], a, b)
}

func (m *Machine) unary(instruction *ssa.UnOp) Value {
	switch operand := m.get(instruction.X); instruction.Op {
	case token.MUL:
		if field, is := operand.(header); is {
			return m.loadField(field)
		}
		return m.load(m.pointer(instruction.X))
	case token.SUB:
		return term.Constant(as[term.Term](operand).Width, 0).Minus(as[term.Term](operand))
	default:
		return as[term.Term](operand).Not()
	}
}

func (m *Machine) equal(left, right Value, typed types.Type) term.Term {
	if scalar, is := left.(term.Term); is {
		return scalar.Equals(as[term.Term](right))
	}
	same := term.True
	switch typed := typed.Underlying().(type) {
	case *types.Struct:
		for at := 0; at < typed.NumFields(); at++ {
			if field := typed.Field(at); field.Name() != "_" {
				same = same.And(m.equal(as[Aggregate](left)[at], as[Aggregate](right)[at], field.Type()))
			}
		}
	case *types.Array:
		for at := zero; at.Signed() < typed.Len(); at = at.Plus(one) {
			same = same.And(m.equal(m.element(left, at), m.element(right, at), typed.Elem()))
		}
	case *types.Pointer:
		a, b := as[Pointer](left), as[Pointer](right)
		if a.object != nil && b.object != nil && m.module.Sizes.Sizeof(typed.Elem()) == 0 {
			panic(uncovered("a comparison of pointers to values with no size"))
		}
		return m.samePlace(a, b)
	case *types.Interface:
		a, b := as[Interface](left), as[Interface](right)
		if a.dynamic == nil || b.dynamic == nil || !types.Identical(a.dynamic, b.dynamic) {
			return term.Bool(a.dynamic == nil && b.dynamic == nil)
		}
		m.require(term.Bool(types.Comparable(a.dynamic)), "comparing uncomparable values")
		return m.equal(a.value, b.value, a.dynamic)
	// Of these two, one side is nil.
	case *types.Signature:
		return term.Bool(as[Closure](left).function == as[Closure](right).function)
	case *types.Slice:
		return as[Slice](left).isNil.And(as[Slice](right).isNil)
	default:
		return m.sameString(as[Slice](left), as[Slice](right))
	}
	return same
}

func (m *Machine) convert(value Value, from, to types.Type) Value {
	fromWidth, isSigned := m.scalar(from)
	switch width, _ := m.scalar(to); {
	case isUnsafePointer(from) || isUnsafePointer(to):
		return reinterpret(value, from, to)
	case width > 0:
		return term.Resize(as[term.Term](value), width, isSigned)
	case isString(to) && fromWidth > 0:
		return m.model("StringOfRune", term.Resize(as[term.Term](value), 64, isSigned))
	case isString(to) && isBytes(from), isString(from) && isBytes(to):
		return m.snapshot(as[Slice](value), isString(to))
	case isString(to):
		return m.model("StringOfRunes", value)
	case isString(from):
		return m.model("RunesOfString", value)
	}
	return m.zeroOf(to)
}

func (m *Machine) assertType(instruction *ssa.TypeAssert) Value {
	held := as[Interface](m.get(instruction.X))
	value, fits := held.value, held.dynamic != nil && types.Identical(held.dynamic, instruction.AssertedType)
	if wanted, is := instruction.AssertedType.Underlying().(*types.Interface); is {
		value, fits = held, held.dynamic != nil && types.Implements(held.dynamic, wanted)
	}
	if !instruction.CommaOk {
		m.require(term.Bool(fits), "failed type assertion")
		return value
	} else if !fits {
		value = m.zeroOf(instruction.AssertedType)
	}
	return Aggregate{value, term.Bool(fits)}
}
