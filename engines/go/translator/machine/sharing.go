package machine

import (
	"go/types"
	"slices"

	"proofhouse/term"
)

// What a verdict is limited to, once a path could tell the difference.
const (
	noSpareCapacity = "slices with no spare capacity"
	noSharing       = "inputs that share no memory"
)

// noteAccess is for a write to an input or to a package's memory, and for a read of the latter. A caller can pass a pointer into that.
func (m *Machine) noteAccess(object *Object, isAWrite bool) {
	if m.isInitialising || m.sharedInputs == 0 {
		return
	} else if object.born == 0 {
		m.variablesRead[object] = true
	}
	overlaps := func(input, variable *Object) bool { return input.isInput && canLieIn(input.typed, variable.typed) }
	if isAWrite && object.isInput && !slices.ContainsFunc(m.inputsWritten, func(it *Object) bool { return types.Identical(it.typed, object.typed) }) {
		m.inputsWritten = append(m.inputsWritten, object)
		for variable := range m.variablesRead {
			if overlaps(object, variable) {
				m.limit(noSharing)
			}
		}
	}
	inputs := m.inputsWritten
	if isAWrite {
		inputs = m.objects
	}
	if object.born == 0 && slices.ContainsFunc(inputs, func(input *Object) bool { return overlaps(input, object) }) {
		m.limit(noSharing)
	}
}

// canLieIn says whether a value can be a part of another. An array can be a part of any with the same elements.
func canLieIn(part, whole types.Type) bool {
	switch typed := whole.Underlying().(type) {
	case *types.Array:
		if array, is := part.Underlying().(*types.Array); is && types.Identical(array.Elem(), typed.Elem()) || canLieIn(part, typed.Elem()) {
			return true
		}
	case *types.Struct:
		for at := 0; at < typed.NumFields(); at++ {
			if canLieIn(part, typed.Field(at).Type()) {
				return true
			}
		}
	}
	return types.Identical(part.Underlying(), whole.Underlying())
}

func (m *Machine) samePlace(one, other Pointer) term.Term {
	if one.object == nil || other.object == nil {
		return term.Bool(one.object == other.object)
	} else if one.object != other.object {
		mayBeShared := func(input, it *Object) bool { return input.isInput && (it.isInput || it.born == 0) }
		if one.object.isAnywhere || other.object.isAnywhere {
			panic(needsABound("pointers are compared after a loop"))
		} else if mayBeShared(one.object, other.object) || mayBeShared(other.object, one.object) {
			m.limit(noSharing)
		} else if one.object.successor != nil || other.object.successor != nil {
			m.limit(noSpareCapacity)
		}
		return term.False
	}
	same := term.True
	a, b := one.part, other.part
	for ; a != nil && b != nil; a, b = a.within, b.within {
		same = same.And(a.index.Equals(b.index))
	}
	return same.And(term.Bool(a == b))
}

// noteLink is for an array that may be the same as a copy of it. A later turn of a loop that is checked by induction would not know.
func (m *Machine) noteLink(array *Object) {
	for f := m.frame; f != nil; f = f.caller {
		if slices.ContainsFunc(f.loops, func(loop *activeLoop) bool { return loop.phase != unrolling && array.born <= loop.bornBefore }) {
			m.limit(noSpareCapacity)
		}
	}
}
