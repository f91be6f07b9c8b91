package machine

import (
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
	"proofhouse/module"
	"proofhouse/term"
)

// A loop with invariants is checked by induction, at the place where they stand. It takes two kinds of path:
//
//   - One goes from the loop's entry to that place, and checks them.
//   - The other starts at the loop's head with any values, goes to that place, and assumes them. It comes back there and checks them.
//
// A path of either kind that leaves the loop goes on, unless it has not assumed them yet.
type phase int

const (
	unrolling phase = iota
	establishing
	seeking
	assuming
	preserving
)

type activeLoop struct {
	*module.Loop
	phase    phase
	turns    turns
	measures []term.Term
	// bornBefore is how many objects there were when its turn began.
	bornBefore int
}

// turns counts those of a loop or a recursion in which an input has decided something.
type turns struct {
	count, forks int
}

type siteInLoop struct {
	loop *module.Loop
	site any
}

func (m *Machine) turn(turns *turns, cause string) {
	if turns.forks != m.forks {
		turns.count, turns.forks = turns.count+1, m.forks
	}
	if turns.count <= m.mostTurns() {
		return
	} else if m.isForAll {
		panic(needsABound(cause))
	}
	m.limit(fmt.Sprintf("up to %d turns of each loop or recursion", m.mostTurns()))
	panic(pathEnds{})
}

func (m *Machine) leaveLoops(f *frame, to *ssa.BasicBlock) {
	for len(f.loops) > 0 && !f.loops[len(f.loops)-1].Body[to] {
		if f.loops[len(f.loops)-1].phase == seeking {
			panic(pathEnds{})
		}
		f.loops = f.loops[:len(f.loops)-1]
	}
}

func (m *Machine) comeToLoop(f *frame, loop *module.Loop, phis []*module.Step) {
	f.step = loop.First
	if at := slices.IndexFunc(f.loops, func(active *activeLoop) bool { return active.Loop == loop }); at >= 0 {
		if f.loops = f.loops[:at+1]; f.loops[at].phase == unrolling {
			m.turn(&f.loops[at].turns, f.record.lacksAnInvariant)
		}
		return
	}
	active := &activeLoop{Loop: loop, turns: turns{forks: m.forks}}
	if m.isForAll && loop.Marker != nil && !m.isInADirective {
		active.phase = [2]phase{establishing, seeking}[m.choose(2)]
	}
	if active.phase == seeking {
		m.isAbstract, m.hasInducted, m.unfounded = true, true, m.unfounded+1
		for _, object := range m.objects {
			if m.written[siteInLoop{loop, object.site}] {
				m.forget(object)
			}
		}
		for _, phi := range phis {
			f.values[phi.Slot] = m.anything(phi.Instruction.(*ssa.Phi).Type(), phi)
		}
	}
	active.bornBefore, f.loops = len(m.objects), append(f.loops, active)
}

// anything stands for every value that a loop may have left in a variable.
func (m *Machine) anything(t types.Type, site any) Value {
	if width, _ := m.scalar(t); width > 0 {
		return m.fresh(width)
	}
	switch typed := t.Underlying().(type) {
	case *types.Struct:
		fields := make(Aggregate, typed.NumFields())
		for at := range fields {
			fields[at] = m.anything(typed.Field(at).Type(), site)
		}
		return fields
	case *types.Array:
		if width, _ := m.scalar(typed.Elem()); width > 0 {
			return m.freshArray(width)
		}
	case *types.Slice, *types.Basic:
		if _, isSlice := typed.(*types.Slice); isSlice || isString(t) {
			slice := m.anySlice(t, site)
			if slice.array.object.isAnywhere = isSlice; isSlice {
				slice.capacity = m.fresh(64)
				slice.isNil = slice.isNil.And(slice.capacity.Equals(zero))
				m.assume(slice.length.AtMost(slice.capacity).And(slice.capacity.AtMost(m.longest(elementOf(t)))))
			}
			return slice
		}
	}
	panic(needsABound("a loop changes a value of the type " + types.TypeString(t, (*types.Package).Name)))
}

// anySlice has any length and any elements.
func (m *Machine) anySlice(t types.Type, site any) Slice {
	width, _ := m.scalar(elementOf(t))
	if width == 0 {
		panic(needsABound("there is a slice of " + types.TypeString(elementOf(t), (*types.Package).Name)))
	}
	slice := whole(m.allocateArray(site, elementOf(t), m.freshArray(width)), m.fresh(64))
	slice.array.object.isConstant, slice.isNil = isString(t), slice.length.Equals(zero).And(m.fresh(1))
	m.assume(slice.length.AtMost(m.longest(elementOf(t))))
	return slice
}

func (m *Machine) forget(object *Object) {
	object.value = m.anything(object.typed, object.site)
}

// noteWrite keeps track of what each loop changes. That is known only once it has run, so news starts the whole check again.
func (m *Machine) noteWrite(object *Object) {
	if m.isForAll && !m.isInitialising {
		m.noteChange(object)
		m.disturb(object)
	}
}

func (m *Machine) noteChange(object *Object) {
	for f := m.frame; f != nil; f = f.caller {
		for _, loop := range f.loops {
			key := siteInLoop{loop.Loop, object.site}
			if loop.phase == unrolling || object.born > loop.bornBefore || m.written[key] {
				continue
			} else if object.born == 0 {
				panic(needsABound("a loop changes a package variable"))
			}
			m.written[key] = true
			panic(startAgain{})
		}
	}
}

// disturb forgets what is in each array that may be the same as one that has changed.
func (m *Machine) disturb(changed *Object) {
	if !m.isAbstract || m.isInADirective {
		return
	}
	for _, other := range m.objects {
		if other != changed && !other.isConstant && (mayLieIn(changed, other.typed) || mayLieIn(other, changed.typed)) {
			m.noteChange(other)
			m.forget(other)
		}
	}
	isKnown := func(other *Object) bool { return types.Identical(other.typed, changed.typed) }
	if changed.isAnywhere && !slices.ContainsFunc(m.writtenAnywhere, isKnown) {
		m.writtenAnywhere = append(m.writtenAnywhere, changed)
		panic(startAgain{})
	}
}

func (m *Machine) readOfAVariable(variable *Object) {
	for _, anywhere := range m.writtenAnywhere {
		if m.isAbstract && mayLieIn(anywhere, variable.typed) {
			panic(needsABound("a loop writes to a slice that may be a package variable's"))
		}
	}
}

func mayLieIn(array *Object, t types.Type) bool {
	return array.isAnywhere && canLieIn(array.typed, t)
}
