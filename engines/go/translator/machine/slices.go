package machine

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
	"proofhouse/term"
)

// The runtime allocates no more than this many bytes.
const largestAllocation = 1 << 48

func (m *Machine) longest(element types.Type) term.Term {
	if size := m.module.Sizes.Sizeof(element); size > 0 {
		return term.Int(largestAllocation / int(size))
	}
	panic(uncovered("a slice of elements with no size"))
}

// elements takes a slice, a string, or a pointer to an array.
func (m *Machine) elements(operand ssa.Value) Slice {
	if pointer, is := operand.Type().Underlying().(*types.Pointer); is {
		length := term.Int(int(pointer.Elem().Underlying().(*types.Array).Len()))
		return Slice{array: m.pointer(operand), offset: zero, length: length, capacity: length, isNil: term.False}
	}
	return as[Slice](m.get(operand))
}

func (m *Machine) address(of, index ssa.Value) Pointer {
	slice, place := m.elements(of), m.integer(index, zero)
	m.require(place.Below(slice.length), "index out of range")
	return slice.array.at(slice.offset.Plus(place))
}

func (m *Machine) index(instruction *ssa.Index) Value {
	array, is := instruction.X.Type().Underlying().(*types.Array)
	if !is {
		return m.load(m.address(instruction.X, instruction.Index))
	}
	place := m.integer(instruction.Index, zero)
	m.require(place.Below(term.Int(int(array.Len()))), "index out of range")
	return m.element(m.get(instruction.X), place)
}

func (m *Machine) reslice(instruction *ssa.Slice) Slice {
	slice := m.elements(instruction.X)
	if isString(instruction.Type()) {
		slice.capacity, slice.mayHaveRoom = slice.length, false
	}
	low, high := m.integer(instruction.Low, zero), m.integer(instruction.High, slice.length)
	most := m.integer(instruction.Max, slice.capacity)
	// A caller can pass a slice with no room, but what the runtime gives is not known.
	if slice.mayHaveRoom && !slice.array.object.isInput {
		isPast := func(bound term.Term) term.Term { return term.Binary(term.SignedLess, slice.capacity, bound) }
		if m.branch(isPast(high).Or(isPast(most))) {
			panic(uncovered("a slice past the length that append or a conversion has given"))
		}
	}
	m.require(low.AtMost(high).And(high.AtMost(most)).And(most.AtMost(slice.capacity)), "slice bounds out of range")
	slice.offset, slice.length, slice.capacity = slice.offset.Plus(low), high.Minus(low), most.Minus(low)
	slice.mayHaveRoom = slice.mayHaveRoom && instruction.Max == nil
	return slice
}

func (m *Machine) makeSlice(instruction *ssa.MakeSlice) Slice {
	element := elementOf(instruction.Type())
	length, capacity := m.integer(instruction.Len, zero), m.integer(instruction.Cap, zero)
	m.require(length.AtMost(capacity).And(capacity.AtMost(m.longest(element))), "size of a new slice out of range")
	slice := whole(m.allocateArray(instruction, element, m.zeros(element, capacity)), capacity)
	slice.length = length
	return slice
}

func (m *Machine) copyInto(to, from Slice, element types.Type) term.Term {
	count := term.Choose(to.length.Below(from.length), to.length, from.length)
	if to.array.object != nil && from.array.object != nil {
		m.fill(to.array, to.offset, count, m.reader(from, element))
	}
	return count
}

// join puts two slices into a new array.
func (m *Machine) join(first, second Slice, element types.Type) Slice {
	length := first.length.Plus(second.length)
	array := m.filled(m.zeros(element, length), zero, first.length, m.reader(first, element))
	array = m.filled(array, first.length, second.length, m.reader(second, element))
	return whole(m.allocateArray(m.frame.step, element, array), length)
}

func (m *Machine) append(to, more Slice, element types.Type) Slice {
	length := to.length.Plus(more.length)
	if m.branch(more.length.Equals(zero)) {
		return to
	} else if m.branch(length.AtMost(to.capacity)) {
		m.fill(to.array, to.offset.Plus(to.length), more.length, m.reader(more, element))
		to.length = length
		return to
	}
	// No run goes on that needs more memory than there can be.
	m.assume(length.AtMost(m.longest(element)))
	joined := m.join(to, more, element)
	if joined.mayHaveRoom = true; to.mayHaveRoom {
		old := to.array.object
		if old.isInput && m.sharedInputs > 1 {
			m.limit(noSharing)
		}
		if old.successor != nil || m.branch(to.length.Below(to.capacity)) {
			m.limit(noSpareCapacity)
		}
		m.touch(old).successor, joined.array.object.original = joined.array.object, old
		m.noteLink(old)
		m.disturb(old)
	}
	return joined
}

// snapshot converts between a string and bytes.
func (m *Machine) snapshot(slice Slice, toAString bool) Slice {
	var array Value = Aggregate{}
	if slice.array.object != nil {
		array = m.load(slice.array)
	}
	copied := whole(m.allocateArray(m.frame.step, byteType, array), slice.length)
	copied.offset, copied.array.object.isConstant, copied.mayHaveRoom = slice.offset, toAString, !toAString
	return copied
}

func (m *Machine) sameString(a, b Slice) term.Term {
	if !m.branch(a.length.Equals(b.length)) {
		return term.False
	} else if a.array == b.array && a.offset == b.offset {
		return term.True
	} else if b.length.IsConstant() {
		a, b = b, a
	}
	first, second, turns := m.reader(a, byteType), m.reader(b, byteType), turns{forks: m.forks}
	for at := zero; m.branch(at.Below(a.length)); at = at.Plus(one) {
		if !m.branch(as[term.Term](first(at)).Equals(as[term.Term](second(at)))) {
			return term.False
		} else if !a.length.IsConstant() {
			m.turn(&turns, "two strings of any length are compared")
		}
	}
	return term.True
}

// nextRune takes a pointer to a string and a place in it.
func (m *Machine) nextRune(iterator Pointer, text Slice) Aggregate {
	place := as[term.Term](m.load(iterator))
	if !m.branch(place.Below(text.length)) {
		return Aggregate{term.False, zero, term.Constant(32, 0)}
	}
	text.offset, text.length = text.offset.Plus(place), text.length.Minus(place)
	decoded := as[Aggregate](m.model("FirstRune", text))
	m.store(iterator, place.Plus(as[term.Term](decoded[1])))
	return Aggregate{term.True, place, decoded[0]}
}
