package machine

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"proofhouse/term"
)

// literal fixes an input's value on the path, and writes it in Go.
type literal func(*style) string

type style struct {
	qualifier types.Qualifier
	// isExact asks for slices with no spare capacity.
	isExact bool
}

func (s *style) name(t types.Type) string {
	return types.TypeString(t, s.qualifier)
}

// The longest slice that a counterexample may have, and the longest whose elements are all written out.
const longestInput, longestLiteral = 1 << 24, 256

// input makes every value of a type: of any size, or with its elements taken from what is left of the bound.
// The types around it are those of the pointers that lead to it.
func (m *Machine) input(t types.Type, around []types.Type) (Value, literal) {
	if width, isSigned := m.scalar(t); width > 0 {
		value := m.fresh(width)
		return value, func(*style) string { return m.scalarLiteral(value, isSigned) }
	} else if isString(t) {
		return m.inputSlice(t)
	}
	switch typed := t.Underlying().(type) {
	case *types.Slice:
		return m.inputSlice(t)
	case *types.Array:
		cells, literals := m.inputs(int(typed.Len()), func(int) types.Type { return typed.Elem() }, around)
		return cells, func(s *style) string { return s.name(t) + "{" + list(literals, s) + "}" }
	case *types.Struct:
		if m.canBeWritten(typed) {
			fields, literals := m.inputs(typed.NumFields(), func(at int) types.Type { return typed.Field(at).Type() }, around)
			return fields, func(s *style) string { return s.name(t) + "{" + list(literals, s) + "}" }
		}
	case *types.Pointer:
		return m.inputPointer(t, around)
	}
	return Opaque("an input of the type " + types.TypeString(t, (*types.Package).Name)), func(s *style) string {
		return "*new(" + s.name(t) + ")"
	}
}

func (m *Machine) canBeWritten(fields *types.Struct) bool {
	for at := 0; at < fields.NumFields(); at++ {
		if field := fields.Field(at); !field.Exported() && field.Pkg() != m.entry.Function.Pkg.Pkg {
			return false
		}
	}
	return true
}

func (m *Machine) inputs(count int, typeOf func(int) types.Type, around []types.Type) (Aggregate, []literal) {
	values, literals := make(Aggregate, count), make([]literal, count)
	for at := range values {
		values[at], literals[at] = m.input(typeOf(at), around)
	}
	return values, literals
}

func list(literals []literal, s *style) string {
	texts := make([]string, len(literals))
	for at, each := range literals {
		texts[at] = each(s)
	}
	return strings.Join(texts, ", ")
}

func (m *Machine) scalarLiteral(value term.Term, isSigned bool) string {
	if near := term.Constant(value.Width, 100); value.Width > 8 {
		m.conditions.Prefer(value.Below(near), value.Plus(near).Below(near))
	}
	switch fixed := m.conditions.Fix(value)[0]; {
	case value.Width == 1:
		return strconv.FormatBool(fixed == term.True)
	case isSigned:
		return strconv.FormatInt(fixed.Signed(), 10)
	default:
		return strconv.FormatUint(fixed.Bits, 10)
	}
}

// take uses up some of the bound.
func (m *Machine) take() int {
	m.hasSizes = true
	size := m.choose(m.sizeLeft + 1)
	m.sizeLeft -= size
	return size
}

func (m *Machine) inputPointer(t types.Type, around []types.Type) (Value, literal) {
	if m.choose(2) == 1 {
		return Pointer{}, func(*style) string { return "nil" }
	}
	if slices.ContainsFunc(around, func(other types.Type) bool { return types.Identical(t, other) }) {
		if m.hasSizes = true; m.isForAll {
			panic(needsABound("an input's type is recursive"))
		} else if m.sizeLeft--; m.sizeLeft < 0 {
			panic(pathEnds{})
		}
		// Such an input can also lead back to itself.
		m.limit(noSharing)
	}
	value, target := m.input(elementOf(t), append(around[:len(around):len(around)], t))
	object := m.allocate(len(m.objects), elementOf(t), value)
	object.isInput, m.sharedInputs = true, m.sharedInputs+1
	return Pointer{object: object}, func(s *style) string {
		if _, is := elementOf(t).Underlying().(*types.Struct); is && !strings.HasPrefix(target(s), "*") {
			return "&" + target(s)
		}
		return "&[]" + s.name(elementOf(t)) + "{" + target(s) + "}[0]"
	}
}

func (m *Machine) inputSlice(t types.Type) (Value, literal) {
	var slice Slice
	var literals []literal
	var indices []term.Term
	element := elementOf(t)
	if m.isForAll {
		slice = m.anySlice(t, len(m.objects))
		elements := slice.array.object.value.(Sequence)
		slice.array.object.value = Sequence(func(index term.Term) term.Term {
			indices = append(indices, index)
			return elements(index)
		})
	} else {
		var cells Aggregate
		cells, literals = m.inputs(m.take(), func(int) types.Type { return element }, nil)
		slice = whole(m.allocateArray(len(m.objects), element, cells), term.Int(len(cells)))
		slice.array.object.isConstant, slice.isNil = isString(t), slice.length.Equals(zero).And(m.fresh(1))
	}
	if !isString(t) {
		slice.array.object.isInput, slice.mayHaveRoom, m.sharedInputs = true, true, m.sharedInputs+1
	}
	read := m.reader(slice, element)
	return slice, func(s *style) string {
		atMost := func(most int) term.Term { return slice.length.AtMost(term.Int(most)) }
		if !m.conditions.Prefer(atMost(16), atMost(longestLiteral), atMost(1<<16), atMost(longestInput)) {
			// The note is public, and must not say that there is a failure.
			panic(needsABound("Z3 gives no proof"))
		}
		length := m.conditions.Fix(slice.length)[0]
		switch {
		case !isString(t) && !m.conditions.Prefer(slice.isNil.Not()):
			return "nil"
		case length.Bits > longestLiteral:
			return m.sparseLiteral(t, read, length, slices.Clone(indices), s)
		case isString(t) || isBytes(t):
			return m.textLiteral(t, read, length, s)
		}
		_, isSigned := m.scalar(element)
		for at := len(literals); at < int(length.Bits); at++ {
			value := as[term.Term](read(term.Int(at)))
			literals = append(literals, func(*style) string { return m.scalarLiteral(value, isSigned) })
		}
		return s.name(t) + "{" + list(literals, s) + "}"
	}
}

func (m *Machine) textLiteral(t types.Type, read func(term.Term) Value, length term.Term, s *style) string {
	const mostChosenForLooks = 32
	cells := make([]term.Term, length.Bits)
	for at := range cells {
		if cells[at] = as[term.Term](read(term.Int(at))); at < mostChosenForLooks {
			isPrintable := cells[at].Minus(term.Constant(8, ' ')).AtMost(term.Constant(8, '~'-' '))
			m.conditions.Prefer(cells[at].Equals(term.Constant(8, 'a')), isPrintable)
		}
	}
	bytes := make([]byte, len(cells))
	for at, fixed := range m.conditions.Fix(cells...) {
		bytes[at] = byte(fixed.Bits)
	}
	text := strconv.QuoteToASCII(string(bytes))
	if isString(t) {
		return text
	} else if s.isExact {
		return fmt.Sprintf("%s(%s)[:%d:%[3]d]", s.name(t), text, len(bytes))
	}
	return s.name(t) + "(" + text + ")"
}

// sparseLiteral sets only the elements that the path has read.
func (m *Machine) sparseLiteral(t types.Type, read func(term.Term) Value, length term.Term, indices []term.Term, s *style) string {
	_, isSigned := m.scalar(elementOf(t))
	text, isSet := fmt.Sprintf("%d: %s", length.Bits-1, m.scalarLiteral(as[term.Term](read(length.Minus(one))), isSigned)), map[term.Term]bool{}
	for _, index := range m.conditions.Fix(indices...) {
		if index.Bits < length.Bits-1 && !isSet[index] {
			isSet[index] = true
			text += fmt.Sprintf(", %d: %s", index.Bits, m.scalarLiteral(as[term.Term](read(index)), isSigned))
		}
	}
	return fmt.Sprintf("(%s)([]%s{%s})", s.name(t), s.name(elementOf(t)), text)
}
