package machine

import (
	"slices"

	"golang.org/x/tools/go/ssa"
	"proofhouse/module"
	"proofhouse/term"
)

const lemmaIsFalse = "the lemma is false"

// findings are what the paths of one search have come upon.
type findings struct {
	records       map[*ssa.Function]*record
	limits        map[string]bool
	notes         []string
	variablesUsed map[*ssa.Global]bool
	variablesRead map[*Object]bool
	inputsWritten []*Object
	failures      []Failure
	// The packages that the failures' values name.
	imports                 map[module.Import]bool
	unsupported, doesNotEnd *Remark
	paths                   int
	hasEnded, isCutShort    bool
}

// record is what they have of one function.
type record struct {
	code                   *module.Code
	name, lacksAnInvariant string
	model                  *ssa.Function
	// By block; by step, for each side of a test; and by step, what it must not do.
	isReached, isTaken    []bool
	obligations           []string
	isPremised, mayNotEnd bool
}

func newFindings() *findings {
	return &findings{
		records:       map[*ssa.Function]*record{},
		limits:        map[string]bool{},
		variablesUsed: map[*ssa.Global]bool{},
		imports:       map[module.Import]bool{},
		variablesRead: map[*Object]bool{},
	}
}

func (m *Machine) recordOf(function *ssa.Function) *record {
	if known := m.records[function]; known != nil {
		return known
	}
	code := m.module.Code(function)
	made := &record{
		code:             code,
		name:             function.String(),
		lacksAnInvariant: "a loop in " + module.Name(function) + " has no invariant",
		isReached:        make([]bool, len(code.Blocks)),
		isTaken:          make([]bool, 2*len(code.Steps)),
		obligations:      make([]string, len(code.Steps)),
	}
	if function.Pkg != nil && function.Pkg.Pkg.Path() == "internal/bytealg" {
		made.model = m.module.Models.Func(function.Name())
	}
	m.records[function] = made
	return made
}

func (m *Machine) isRecording() bool {
	return !m.isInADirective && !m.isInitialising
}

// takeRealRuns is for findings of paths that need not be real. Only real ones count as coverage.
func (f *findings) takeRealRuns(real *findings) {
	for _, own := range f.records {
		clear(own.isTaken)
	}
	for function, other := range real.records {
		if own := f.records[function]; own != nil {
			own.isTaken = other.isTaken
		}
	}
}

func (m *Machine) limit(to string) {
	if !m.isInitialising {
		m.limits[to] = true
	}
}

// require is for what the step that is running needs, if it is not to panic.
func (m *Machine) require(condition term.Term, failure string) {
	if m.isRecording() {
		m.frame.record.obligations[m.frame.step.Number] = failure
	}
	if !m.branch(condition) {
		m.fail(failure)
	}
}

func (m *Machine) fail(what string) {
	switch {
	case m.isInitialising:
		panic(uncovered("a panic"))
	case m.isInADirective && m.open.loop != nil:
		m.cannotShow("an invariant can panic")
	case m.isInADirective:
		panic(uncovered("a directive that can panic"))
	case m.isAbstract:
		m.cannotShow("the invariants do not rule out that " + map[bool]string{true: what, false: "it panics"}[what == lemmaIsFalse])
	}
	failure := Failure{What: what, Stack: m.stack(), IsAPanic: what != lemmaIsFalse}
	isTheSame := func(old Failure) bool { return old.What == what && slices.Equal(old.Stack[:1], failure.Stack[:1]) }
	if !slices.ContainsFunc(m.failures, isTheSame) {
		m.describeInputs(&failure)
		m.failures = append(m.failures, failure)
	}
	panic(pathEnds{})
}

func (m *Machine) endless(what string) {
	if m.isAbstract {
		m.cannotShow(what)
	} else if m.doesNotEnd == nil {
		m.doesNotEnd = m.remark(what)
	}
	panic(pathEnds{})
}

// stack has the steps that are running in the module's own functions, the innermost first. The entry stands for none.
func (m *Machine) stack() (places []Place) {
	for f := m.frame; f != nil; f = f.caller {
		if f.code.IsOwn {
			places = append(places, Place{f.record.name, f.step.Number})
		}
	}
	if len(places) == 0 {
		return []Place{{m.entry.Function.String(), -1}}
	}
	return places
}

func (m *Machine) remark(text string) *Remark {
	return &Remark{Place: &m.stack()[0], Text: text}
}

// libraryCall names the library's function that is running, if any.
func (m *Machine) libraryCall() (words string) {
	for f := m.frame; f != nil && !f.code.IsOwn; f = f.caller {
		words = ", within this call of " + f.record.name
	}
	return words
}
