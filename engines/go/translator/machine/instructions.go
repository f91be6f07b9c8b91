package machine

import (
	"fmt"
	"go/token"

	"golang.org/x/tools/go/ssa"
	"proofhouse/term"
)

const nilDereference = "nil pointer dereference"

// get takes an operand of the step that is running.
func (m *Machine) get(operand ssa.Value) Value {
	for _, each := range m.frame.step.Operands {
		if each.Value == operand && each.Slot >= 0 {
			return m.frame.values[each.Slot]
		}
	}
	return m.fixed(operand)
}

// integer gives an index or a size as an int.
func (m *Machine) integer(operand ssa.Value, ifAbsent term.Term) term.Term {
	if operand == nil {
		return ifAbsent
	}
	_, isSigned := m.scalar(operand.Type())
	return term.Resize(as[term.Term](m.get(operand)), 64, isSigned)
}

// pointer gives one that is about to be followed.
func (m *Machine) pointer(operand ssa.Value) Pointer {
	pointer := as[Pointer](m.get(operand))
	switch operand.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FreeVar, *ssa.FieldAddr, *ssa.IndexAddr:
	default:
		m.require(term.Bool(pointer.object != nil), nilDereference)
	}
	return pointer
}

type stringIterator struct {
	text  Slice
	place Pointer
}

// execute takes any instruction but a phi and those that end a block.
func (m *Machine) execute(instruction ssa.Instruction) Value {
	switch it := instruction.(type) {
	case *ssa.BinOp:
		return m.binary(it)
	case *ssa.UnOp:
		return m.unary(it)
	case *ssa.Call:
		return m.callOf(it)
	case *ssa.IndexAddr:
		return m.address(it.X, it.Index)
	case *ssa.Index:
		return m.index(it)
	case *ssa.Slice:
		return m.reslice(it)
	case *ssa.MakeSlice:
		return m.makeSlice(it)
	case *ssa.Alloc:
		return Pointer{object: m.allocate(it, elementOf(it.Type()), m.zeroOf(elementOf(it.Type())))}
	case *ssa.Store:
		if field, is := m.get(it.Addr).(header); is {
			m.storeField(field, m.get(it.Val))
		} else {
			m.store(m.pointer(it.Addr), m.get(it.Val))
		}
	case *ssa.FieldAddr:
		if whole, is := m.get(it.X).(header); is {
			return header{whole.slice, it.Field}
		}
		return m.pointer(it.X).at(term.Int(it.Field))
	case *ssa.Field:
		return as[Aggregate](m.get(it.X))[it.Field]
	case *ssa.Extract:
		return as[Aggregate](m.get(it.Tuple))[it.Index]
	case *ssa.Convert:
		return m.convert(m.get(it.X), it.X.Type(), it.Type())
	case *ssa.ChangeType:
		return m.get(it.X)
	case *ssa.ChangeInterface:
		return m.get(it.X)
	case *ssa.MakeInterface:
		return Interface{it.X.Type(), m.get(it.X)}
	case *ssa.TypeAssert:
		return m.assertType(it)
	case *ssa.MakeClosure:
		return Closure{it.Fn.(*ssa.Function), m.getAll(it.Bindings)}
	case *ssa.Range:
		return stringIterator{as[Slice](m.get(it.X)), Pointer{object: m.allocate(it, intType, zero)}}
	case *ssa.Next:
		iterator := as[stringIterator](m.get(it.Iter))
		return m.nextRune(iterator.place, iterator.text)
	case *ssa.RunDefers:
	default:
		panic(uncovered(nameOf(it)))
	}
	return nil
}

func nameOf(instruction ssa.Instruction) string {
	switch instruction.(type) {
	case *ssa.MakeMap, *ssa.MapUpdate, *ssa.Lookup:
		return "a map"
	case *ssa.MakeChan, *ssa.Send, *ssa.Select:
		return "a channel"
	case *ssa.Call:
		return "a call that cannot be followed"
	case *ssa.Go:
		return "a go statement"
	case *ssa.Defer:
		return "a defer statement"
	case *ssa.SliceToArrayPointer:
		return "a conversion of a slice to an array"
	}
	return fmt.Sprintf("the instruction %v", instruction)
}

func (m *Machine) getAll(operands []ssa.Value) []Value {
	values := make([]Value, len(operands))
	for at, operand := range operands {
		values[at] = m.get(operand)
	}
	return values
}

func (m *Machine) builtin(name string, call *ssa.CallCommon) Value {
	arguments := m.getAll(call.Args)
	switch name {
	case "len":
		return m.elementsOf(call.Args[0]).length
	case "cap":
		slice := m.elementsOf(call.Args[0])
		if slice.mayHaveRoom {
			m.limit(noSpareCapacity)
		}
		return slice.capacity
	case "append":
		return m.append(as[Slice](arguments[0]), as[Slice](arguments[1]), elementOf(call.Args[0].Type()))
	case "copy":
		return m.copyInto(as[Slice](arguments[0]), as[Slice](arguments[1]), elementOf(call.Args[0].Type()))
	case "min", "max":
		if width, isSigned := m.scalar(call.Args[0].Type()); width > 0 {
			best, isBetter := as[term.Term](arguments[0]), map[string]token.Token{"min": token.LSS, "max": token.GTR}[name]
			for _, other := range arguments[1:] {
				best = term.Choose(compute(isBetter, as[term.Term](other), best, isSigned), as[term.Term](other), best)
			}
			return best
		}
	case "SliceData", "StringData":
		return firstElement(as[Slice](arguments[0]))
	case "Slice", "String":
		return m.startingAt(as[Pointer](arguments[0]), m.integer(call.Args[1], zero))
	case "ssa:wrapnilchk":
		return m.pointer(call.Args[0])
	}
	panic(uncovered("this call of " + name))
}

// elementsOf is for len and cap. They are calls on an array only if getting that has an effect, and they do not look at it.
func (m *Machine) elementsOf(operand ssa.Value) Slice {
	if array := arrayOf(operand.Type()); array != nil {
		return whole(nil, term.Int(int(array.Len())))
	}
	return as[Slice](m.get(operand))
}
