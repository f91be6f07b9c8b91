package machine

import (
	"go/types"

	"proofhouse/term"
)

// Of package unsafe, only the ways of viewing bytes as a string and back are covered.

// untyped is an unsafe.Pointer, with the type of what it leads to.
type untyped struct {
	pointer Pointer
	target  types.Type
}

// header is a pointer to a slice or a string, as one to its reflect.SliceHeader or StringHeader, or to a field of that.
type header struct {
	slice Pointer
	field int
}

// data is such a header's first field.
type data struct {
	array  Pointer
	offset term.Term
}

func isBytes(t types.Type) bool {
	slice, is := t.Underlying().(*types.Slice)
	return is && types.Identical(slice.Elem().Underlying(), byteType)
}

func isUnsafePointer(t types.Type) bool {
	return types.Identical(t.Underlying(), types.Typ[types.UnsafePointer])
}

func reinterpret(value Value, from, to types.Type) Value {
	if pointer, is := value.(Pointer); is && isUnsafePointer(to) {
		return untyped{pointer, elementOf(from)}
	}
	if typed, is := to.Underlying().(*types.Pointer); is {
		switch source, target := as[untyped](value), typed.Elem(); {
		case types.Identical(source.target, target), isBytes(source.target) && isString(target):
			return source.pointer
		case source.pointer.object == nil:
			break
		case isBytes(source.target) && target.String() == "reflect.SliceHeader",
			isString(source.target) && target.String() == "reflect.StringHeader":
			return header{source.pointer, -1}
		}
	}
	panic(uncovered("this use of package unsafe"))
}

func (m *Machine) loadField(of header) Value {
	slice := as[Slice](m.load(of.slice))
	if of.field < 0 || of.field > 1 {
		panic(uncovered("this use of package unsafe"))
	}
	return []Value{data{slice.array, slice.offset}, slice.length}[of.field]
}

func (m *Machine) storeField(of header, value Value) {
	slice := as[Slice](m.load(of.slice))
	switch slice.mayHaveRoom = false; of.field {
	case 0:
		slice.array, slice.offset = as[data](value).array, as[data](value).offset
		slice.isNil = term.Bool(slice.array.object == nil)
	case 1:
		slice.length = as[term.Term](value)
	case 2:
		slice.capacity = as[term.Term](value)
	default:
		panic(uncovered("this use of package unsafe"))
	}
	m.store(of.slice, slice)
}

// firstElement is unsafe.SliceData and StringData.
func firstElement(slice Slice) Pointer {
	if slice.array.object == nil {
		return Pointer{}
	}
	return slice.array.at(slice.offset)
}

// startingAt is unsafe.Slice and String.
func (m *Machine) startingAt(first Pointer, length term.Term) Slice {
	slice := Slice{offset: zero, length: length, capacity: length, isNil: term.Bool(first.object == nil)}
	if first.part != nil {
		slice.array, slice.offset = Pointer{first.object, first.part.within}, first.part.index
	} else if length != zero {
		panic(uncovered("this use of package unsafe"))
	}
	return slice
}
