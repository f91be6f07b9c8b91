package machine

import (
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/ssa"
	"proofhouse/term"
)

// Value is a term.Term for an integer or a bool, or one of the types below. None is ever changed in place.
type Value any

// Aggregate is a struct, a tuple, or an array whose length is known.
type Aggregate []Value

// Sequence is an array of integers or bools, of any length.
type Sequence func(index term.Term) term.Term

// Pointer leads to an object, or to a part of one. It is nil if it has no object.
type Pointer struct {
	object *Object
	part   *part
}

type part struct {
	within *part
	index  term.Term
}

// Slice is a string too.
type Slice struct {
	array                    Pointer
	offset, length, capacity term.Term
	isNil                    term.Term
	// mayHaveRoom says that the real capacity can be greater, since the caller or the runtime chooses it.
	mayHaveRoom bool
}

// Interface and Closure are nil if their first field is.
type Interface struct {
	dynamic types.Type
	value   Value
}

type Closure struct {
	function *ssa.Function
	bound    []Value
}

// Opaque can be passed around, but to look at it is not covered. It says what it is.
type Opaque string

var (
	zero, one = term.Int(0), term.Int(1)
	byteType  = types.Typ[types.Byte]
	intType   = types.Typ[types.Int]
)

// as stops the path if the value is opaque.
func as[T any](value Value) T {
	typed, is := value.(T)
	if opaque, isOpaque := value.(Opaque); isOpaque {
		panic(uncovered(opaque))
	} else if !is {
		panic(uncovered("this use of package unsafe"))
	}
	return typed
}

// scalar gives the width 0 unless it is a type of integers or bools.
func (m *Machine) scalar(t types.Type) (width uint8, isSigned bool) {
	basic, _ := t.Underlying().(*types.Basic)
	switch {
	case basic == nil:
		return 0, false
	case basic.Info()&types.IsBoolean != 0:
		return 1, false
	case basic.Info()&types.IsInteger != 0:
		return uint8(8 * m.module.Sizes.Sizeof(types.Default(basic))), basic.Info()&types.IsUnsigned == 0
	}
	return 0, false
}

func isString(t types.Type) bool {
	basic, is := t.Underlying().(*types.Basic)
	return is && basic.Info()&types.IsString != 0
}

// elementOf is for a slice, a string, an array or a pointer.
func elementOf(t types.Type) types.Type {
	if isString(t) {
		return byteType
	}
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}

func (m *Machine) zeroOf(t types.Type) Value {
	if width, _ := m.scalar(t); width > 0 {
		return term.Constant(width, 0)
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		fields := make(Aggregate, t.NumFields())
		for at := range fields {
			fields[at] = m.zeroOf(t.Field(at).Type())
		}
		return fields
	case *types.Array:
		return m.zeros(t.Elem(), term.Int(int(t.Len())))
	case *types.Pointer:
		return Pointer{}
	case *types.Interface:
		return Interface{}
	case *types.Signature:
		return Closure{}
	case *types.Map:
		return Opaque("a map")
	case *types.Chan:
		return Opaque("a channel")
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return Opaque("this use of package unsafe")
		} else if !isString(t) {
			return Opaque("a floating-point number")
		}
	}
	return Slice{offset: zero, length: zero, capacity: zero, isNil: term.True}
}

func (m *Machine) zeros(element types.Type, length term.Term) Value {
	const longestScalars, longest = 1 << 10, 1 << 16
	each := m.zeroOf(element)
	if scalar, is := each.(term.Term); is && (!length.IsConstant() || length.Bits > longestScalars) {
		return Sequence(func(term.Term) term.Term { return scalar })
	} else if length.IsConstant() && length.Bits > longest {
		panic(uncovered("so large an array of " + element.String()))
	}
	cells := make(Aggregate, m.concrete(length, m.mostTurns()))
	for at := range cells {
		cells[at] = each
	}
	return cells
}

// fixed gives an operand that no instruction makes.
func (m *Machine) fixed(operand ssa.Value) Value {
	if known := m.constants[operand]; known != nil {
		return known
	}
	switch operand := operand.(type) {
	case *ssa.Global:
		return m.variable(operand)
	case *ssa.Function:
		m.constants[operand] = Closure{function: operand}
	case *ssa.Const:
		m.constants[operand] = m.constant(operand)
	}
	return m.constants[operand]
}

func (m *Machine) constant(c *ssa.Const) Value {
	switch width, isSigned := m.scalar(c.Type()); {
	case c.Value == nil:
		break
	case width == 1:
		return term.Bool(constant.BoolVal(c.Value))
	case isSigned:
		return term.Constant(width, uint64(c.Int64()))
	case width > 0:
		return term.Constant(width, c.Uint64())
	case isString(c.Type()):
		var cells Aggregate
		for _, each := range []byte(constant.StringVal(c.Value)) {
			cells = append(cells, term.Constant(8, uint64(each)))
		}
		return whole(&Object{value: cells, isConstant: true}, term.Int(len(cells)))
	}
	return m.zeroOf(c.Type())
}

// whole is the slice of all of an array.
func whole(array *Object, length term.Term) Slice {
	return Slice{array: Pointer{object: array}, offset: zero, length: length, capacity: length, isNil: term.False}
}

// arrayOf is nil unless the type is an array, or a pointer to one.
func arrayOf(t types.Type) *types.Array {
	if pointer, is := t.Underlying().(*types.Pointer); is {
		t = pointer.Elem()
	}
	array, _ := t.Underlying().(*types.Array)
	return array
}
