// Package machine runs SSA code on unknown inputs, one path after another.
package machine

import (
	"fmt"

	"golang.org/x/tools/go/ssa"
	"proofhouse/module"
	"proofhouse/solver"
	"proofhouse/term"
)

// These are the panics with which a path stops.
type (
	pathEnds   struct{}
	startAgain struct{}
	// uncovered names a construct.
	uncovered string
	// needsABound says why the claim is not shown for all inputs.
	needsABound string
)

type Machine struct {
	module    *module.Module
	z3        *solver.Z3
	constants map[ssa.Value]Value
	variables map[*ssa.Global]*Object
	search
	path
}

// search is the state of one walk through all paths. Each path runs from the start, and repeats the decisions that it shares with the last.
type search struct {
	*findings
	target module.Target
	entry  *module.Entry
	// isForAll says that inputs have any size, and that invariants stand for loops.
	isForAll              bool
	decisions             []decision
	hasSizes, hasInducted bool
	written               map[siteInLoop]bool
	writtenAnywhere       []*Object
}

type decision struct {
	taken, last int
	isAFork     bool
}

type path struct {
	conditions               *solver.Path
	frame                    *frame
	objects                  []*Object
	saved                    map[*Object]Object
	literals                 []literal
	decided, forks, unknowns int
	steps                    int
	sizeLeft, sharedInputs   int
	isInitialising           bool
	isSpoilt                 map[*ssa.Function]bool
	// isAbstract says that it has skipped turns of a loop, so it need not be real. unfounded counts the loops whose invariants it has yet to assume.
	isAbstract bool
	unfounded  int
	// The rest is set while directives are evaluated.
	isInADirective         bool
	bornBeforeTheDirective int
	open                   openDirectives
}

func (m *Machine) decide(anew func() decision) decision {
	if m.decided == len(m.decisions) {
		m.decisions = append(m.decisions, anew())
	}
	m.decided++
	return m.decisions[m.decided-1]
}

// choose takes each number below count in turn.
func (m *Machine) choose(count int) int {
	return m.decide(func() decision { return decision{last: count - 1} }).taken
}

// branch takes each answer in turn that the path allows.
func (m *Machine) branch(condition term.Term) bool {
	if condition.IsConstant() {
		return condition == term.True
	}
	decided := m.decide(func() decision {
		if !m.conditions.Allows(condition.Not()) {
			return decision{taken: 1, last: 1}
		} else if !m.conditions.Allows(condition) {
			return decision{}
		}
		return decision{last: 1, isAFork: true}
	})
	if decided.isAFork {
		m.forks++
		m.conditions.Assume([2]term.Term{condition.Not(), condition}[decided.taken])
	}
	return decided.taken == 1
}

func (m *Machine) assume(condition term.Term) {
	if condition == term.True {
		return
	}
	decided := m.decide(func() decision { return decision{isAFork: m.conditions.Allows(condition)} })
	if !decided.isAFork {
		panic(pathEnds{})
	}
	m.conditions.Assume(condition)
}

// concrete takes each value in turn that a size or an index can have. Past the most, the path is left out.
func (m *Machine) concrete(size term.Term, most int) int {
	if size.IsConstant() {
		return int(size.Bits)
	}
	for value := 0; value <= most; value++ {
		if m.branch(size.Equals(term.Int(value))) {
			return value
		}
	}
	if m.isForAll {
		panic(needsABound("a new slice of structs or of slices has any length"))
	}
	m.limit(fmt.Sprintf("new slices of structs or of slices with up to %d elements", most))
	panic(pathEnds{})
}

func (m *Machine) fresh(width uint8) term.Term {
	m.unknowns++
	return term.Variable(width, m.unknowns)
}

func (m *Machine) freshArray(width uint8) Sequence {
	m.unknowns++
	return term.Array(width, m.unknowns)
}

// nextPath says whether there is one.
func (m *Machine) nextPath() bool {
	for m.decisions = m.decisions[:m.decided]; len(m.decisions) > 0; m.decisions = m.decisions[:len(m.decisions)-1] {
		if latest := &m.decisions[len(m.decisions)-1]; latest.taken < latest.last {
			latest.taken++
			return true
		}
	}
	return false
}

// runPath gives the panic that has stopped it, if any.
func (m *Machine) runPath(size int) (stop any) {
	m.path = path{conditions: solver.NewPath(m.z3), saved: map[*Object]Object{}, sizeLeft: size}
	defer func() {
		stop = recover()
		for object, saved := range m.saved {
			*object = saved
		}
	}()
	var arguments []Value
	for _, parameter := range m.entry.Function.Params {
		value, literal := m.input(parameter.Type(), nil)
		arguments, m.literals = append(arguments, value), append(m.literals, literal)
	}
	// Smaller inputs have had their turn.
	if m.sizeLeft > 0 {
		return nil
	}
	m.paths++
	result := m.call(Closure{function: m.entry.Function}, arguments, true)
	if m.hasEnded = true; m.target.IsLemma && !m.branch(as[term.Term](result)) {
		m.fail(lemmaIsFalse)
	}
	return nil
}
