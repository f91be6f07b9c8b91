package machine

import (
	"go/token"
	"slices"

	"proofhouse/module"
	"proofhouse/term"
)

// openDirectives is the block of them that is being evaluated. Those that it calls are passed over.
type openDirectives struct {
	marker   string
	loop     *activeLoop
	measures []term.Term
}

func (m *Machine) mark(marker string, arguments []Value) Value {
	f, open := m.frame, &m.open
	switch marker {
	case module.MarkHolds:
		m.hold(as[term.Term](arguments[0]))
	case module.MarkMeasure:
		open.measures = append(open.measures, as[term.Term](arguments[0]))
	case module.MarkEnd:
		m.isInADirective = false
		m.closeDirectives(f)
	default:
		at := slices.IndexFunc(f.loops, func(loop *activeLoop) bool { return loop.Marker == f.step && loop.phase != unrolling })
		isWanted := marker == module.MarkRecursion || marker == module.MarkPremises && f.isPremised || at >= 0
		if !isWanted || m.isInADirective || m.isInitialising {
			return term.False
		}
		m.isInADirective, m.bornBeforeTheDirective, *open = true, len(m.objects), openDirectives{marker: marker}
		if f.record.isPremised = f.record.isPremised || marker == module.MarkPremises; at >= 0 {
			if open.loop = f.loops[at]; open.loop.phase == seeking {
				open.loop.phase = assuming
			}
		}
		return term.True
	}
	return nil
}

func (m *Machine) hold(condition term.Term) {
	if m.open.loop == nil || m.open.loop.phase == assuming {
		m.assume(condition)
	} else if !m.branch(condition) {
		when := map[phase]string{establishing: "at first", preserving: "after each turn"}[m.open.loop.phase]
		m.cannotShow("an invariant in " + module.Name(m.frame.code.Function) + " is not shown to hold " + when)
	}
}

// cannotShow gives up, unless the path has yet to assume a loop's invariants. Other paths check that stretch, with what is known there.
func (m *Machine) cannotShow(what string) {
	if m.unfounded > 0 {
		panic(pathEnds{})
	}
	panic(needsABound(what))
}

func (m *Machine) closeDirectives(f *frame) {
	name, loop, measures := module.Name(f.code.Function), m.open.loop, m.open.measures
	switch {
	case m.open.marker == module.MarkRecursion:
		if f.measures = measures; f.outer != nil && !m.branch(decreases(f.outer.measures, measures)) {
			m.endless(name + " can call itself with a measure that is negative or no smaller")
		}
	case loop == nil:
	case loop.phase == assuming:
		loop.phase, loop.measures, m.unfounded = preserving, measures, m.unfounded-1
		f.record.mayNotEnd = f.record.mayNotEnd || len(measures) == 0 && !loop.IsARange()
	case loop.phase == preserving && len(measures) > 0 && !m.branch(decreases(loop.measures, measures)):
		m.cannotShow("the measure of a loop in " + name + " is not shown to decrease")
	default:
		panic(pathEnds{})
	}
}

// decreases takes several measures in the order of a dictionary.
func decreases(before, after []term.Term) term.Term {
	if len(before) == 0 {
		return term.False
	}
	falls := compute(token.LSS, after[0], before[0], true).And(compute(token.GEQ, before[0], zero, true))
	return falls.Or(after[0].Equals(before[0]).And(decreases(before[1:], after[1:])))
}
