package machine

import (
	"fmt"
	"runtime"
	"time"

	"golang.org/x/tools/go/ssa"
	"proofhouse/module"
	"proofhouse/solver"
)

const (
	// Limits of the try for all inputs.
	mostPathsForAll = 2_000
	effortForAll    = 20_000_000
	// The size of the inputs on which a claim that is shown by induction is also run, for its coverage.
	sampleSize   = 3
	mostFailures = 20
)

// Check tries to show a claim for all inputs, and otherwise within its bound. Past the patience, it stops if it has found a failure.
func Check(loaded *module.Module, target module.Target, entry *module.Entry, patience time.Duration) *Result {
	m := &Machine{module: loaded, z3: solver.Start(), constants: map[ssa.Value]Value{}, variables: map[*ssa.Global]*Object{}}
	defer m.z3.Stop()
	deadline := time.Now().Add(patience)
	begin := func(isForAll bool) {
		m.search = search{findings: newFindings(), target: target, entry: entry, isForAll: isForAll, written: map[siteInLoop]bool{}}
	}

	begin(true)
	m.z3.Effort = effortForAll
	obstacle := m.walk(0, deadline)
	forAll, isShown := m.search, obstacle == "" && len(m.failures) == 0
	if isShown && !forAll.hasInducted {
		return m.result()
	}

	begin(false)
	m.z3.Effort = 0
	size, bound := 0, target.Bound
	if isShown {
		bound, m.z3.Effort = min(bound, sampleSize), effortForAll
		m.target.Bound = bound
	}
	for ; size <= bound && (size == 0 || m.hasSizes) && !m.isCutShort; size++ {
		if m.walk(size, deadline) != "" && !isShown {
			m.unsupported = &Remark{Text: "Z3 gives no answer"}
		}
	}
	switch {
	case len(m.failures) > 0:
	case isShown || len(forAll.failures) > 0:
		forAll.takeRealRuns(m.findings)
		m.search = forAll
	case m.hasSizes || len(m.limits) > 0:
		m.notes = append(m.notes, "not shown for all inputs: "+obstacle)
	}
	if !m.isForAll && m.hasSizes {
		m.limit(fmt.Sprintf("inputs of up to %d elements in all", bound))
	}
	return m.result()
}

func (m *Machine) mostTurns() int {
	return 2 * m.target.Bound
}

// walk runs every path. It gives what has kept it from that, if anything.
func (m *Machine) walk(size int, deadline time.Time) (obstacle string) {
	for m.decisions = nil; ; {
		switch stop := m.runPath(size).(type) {
		case nil, pathEnds:
		case startAgain:
			m.decisions = nil
			continue
		case needsABound:
			return string(stop)
		case solver.NoAnswer:
			return "Z3 gives no answer"
		case uncovered:
			if m.isForAll {
				return string(stop) + " is not covered"
			} else if m.unsupported == nil {
				m.unsupported = m.remark(string(stop) + " is not covered" + m.libraryCall())
			}
		case runtime.Error:
			m.unsupported = m.remark("the translator has failed: " + stop.Error())
			return "the translator has failed"
		default:
			panic(stop)
		}
		isEnough := m.target.IsLemma || m.isForAll || len(m.failures) >= mostFailures || time.Now().After(deadline)
		if m.isCutShort = len(m.failures) > 0 && isEnough; m.isCutShort || !m.nextPath() {
			return ""
		} else if m.isForAll && m.paths > mostPathsForAll {
			return "it has too many paths"
		}
	}
}
