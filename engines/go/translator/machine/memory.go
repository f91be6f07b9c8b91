package machine

import (
	"go/types"
	"slices"

	"proofhouse/term"
)

// Object is a variable, or the array behind some slices.
type Object struct {
	value Value
	typed types.Type
	// site is what has made it, and born is its number on the path. A package's own have 0.
	site any
	born int
	// isAnywhere is for the array of a slice that a loop has changed. It may be any other array of its kind.
	isConstant, isInput, isAnywhere bool
	// We let append copy an array that may have had room. The two are then linked, since they may really be one.
	original, successor *Object
	isStale             bool
}

func (m *Machine) allocate(site any, typed types.Type, value Value) *Object {
	object := &Object{value: value, typed: typed, site: site}
	if !m.isInitialising {
		m.objects = append(m.objects, object)
		object.born = len(m.objects)
	}
	return object
}

func (m *Machine) allocateArray(site any, element types.Type, value Value) *Object {
	return m.allocate(site, types.NewArray(element, 0), value)
}

func (p Pointer) at(index term.Term) Pointer {
	return Pointer{p.object, &part{p.part, index}}
}

func (m *Machine) load(from Pointer) Value {
	if from.part != nil {
		return m.element(m.load(Pointer{from.object, from.part.within}), from.part.index)
	} else if from.object.isStale {
		m.limit(noSpareCapacity)
	} else if from.object.born == 0 && !from.object.isConstant {
		m.readOfAVariable(from.object)
		m.noteAccess(from.object, false)
	}
	return from.object.value
}

// element takes an index that is in range, wherever the result is used.
func (m *Machine) element(array Value, index term.Term) Value {
	if sequence, is := array.(Sequence); is {
		return sequence(index)
	}
	cells := as[Aggregate](array)
	found, isScalar := cells[0].(term.Term)
	if index.IsConstant() {
		return cells[min(index.Bits, uint64(len(cells)-1))]
	} else if !isScalar {
		return cells[m.concrete(index, len(cells)-1)]
	}
	for at, cell := range cells {
		found = term.Choose(index.Equals(term.Int(at)), cell.(term.Term), found)
	}
	return found
}

func (m *Machine) store(to Pointer, value Value) {
	if to.part == nil {
		m.write(to.object, value)
		return
	}
	m.fill(Pointer{to.object, to.part.within}, to.part.index, one, func(term.Term) Value { return value })
}

// fill sets some elements of an array. The source takes their places from the first of them.
func (m *Machine) fill(array Pointer, start, count term.Term, source func(term.Term) Value) {
	if count != zero {
		m.store(array, m.filled(m.load(array), start, count, source))
	}
}

func (m *Machine) filled(array Value, start, count term.Term, source func(term.Term) Value) Value {
	if count == zero {
		return array
	}
	chosen := func(index term.Term, old func() term.Term) term.Term {
		switch place := index.Minus(start); place.Below(count) {
		case term.True:
			return as[term.Term](source(place))
		case term.False:
			return old()
		default:
			return term.Choose(place.Below(count), as[term.Term](source(place)), old())
		}
	}
	if old, is := array.(Sequence); is {
		known := map[term.Term]term.Term{}
		return Sequence(func(index term.Term) term.Term {
			if _, isKnown := known[index]; !isKnown {
				known[index] = chosen(index, func() term.Term { return old(index) })
			}
			return known[index]
		})
	}
	cells := slices.Clone(as[Aggregate](array))
	if len(cells) > 0 && !(start.IsConstant() && count.IsConstant()) {
		if _, isScalar := cells[0].(term.Term); isScalar {
			for at, cell := range cells {
				cells[at] = chosen(term.Int(at), func() term.Term { return cell.(term.Term) })
			}
			return cells
		}
	}
	for at, first, end := 0, m.concrete(start, len(cells)), m.concrete(count, len(cells)); at < end; at++ {
		cells[first+at] = source(term.Int(at))
	}
	return cells
}

// reader gives a slice's elements as they are now.
func (m *Machine) reader(slice Slice, element types.Type) func(term.Term) Value {
	if slice.array.object != nil {
		array := m.load(slice.array)
		if cells, is := array.(Aggregate); !is || len(cells) > 0 {
			return func(index term.Term) Value { return m.element(array, slice.offset.Plus(index)) }
		}
	}
	return func(term.Term) Value { return m.zeroOf(element) }
}

func (m *Machine) write(object *Object, value Value) {
	if object.isConstant {
		panic(uncovered("a write to a string"))
	} else if m.isInADirective && object.born <= m.bornBeforeTheDirective {
		panic(uncovered("a directive that changes a variable"))
	} else if object.isInput && m.sharedInputs > 1 {
		m.limit(noSharing)
	}
	if object.successor != nil {
		m.limit(noSpareCapacity)
	}
	m.noteAccess(object, true)
	for older := object.original; older != nil && !older.isStale; older = older.original {
		m.touch(older).isStale = true
		m.noteLink(older)
	}
	m.touch(object).value = value
	m.noteWrite(object)
}

// touch is for an object that is about to change. A package's is put back when the path ends.
func (m *Machine) touch(object *Object) *Object {
	if _, isSaved := m.saved[object]; object.born == 0 && !m.isInitialising && !isSaved {
		m.saved[object] = *object
	}
	return object
}
