package machine

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
	"proofhouse/module"
)

// Result has no line number, so it stays right when code moves.
type Result struct {
	// Limits is empty if the result is for all inputs.
	Limits []string `json:"limits,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	// Endless are the functions with a loop that is not shown to end.
	Endless  []string  `json:"endless,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	// Test is a Go file that runs the failures.
	Test        string   `json:"test,omitempty"`
	Unsupported *Remark  `json:"unsupported,omitempty"`
	DoesNotEnd  *Remark  `json:"does_not_end,omitempty"`
	Vacuous     []Remark `json:"vacuous,omitempty"`
	// IsCutShort says that the search has stopped at its failures.
	IsCutShort  bool     `json:"is_cut_short"`
	Obligations []Remark `json:"obligations,omitempty"`
	// Taken has, for each function, twice the step of each test that has held, and one more for each that has not.
	Taken map[string][]int `json:"taken"`
	Paths int              `json:"paths"`
}

// Place has the step -1 for a function as a whole.
type Place struct {
	Function string `json:"function"`
	Step     int    `json:"step"`
}

type Remark struct {
	Place *Place `json:"place"`
	Text  string `json:"text"`
}

type Failure struct {
	What     string  `json:"what"`
	Stack    []Place `json:"stack"`
	IsAPanic bool    `json:"is_a_panic"`
	// Inputs has one a line. Test is the name of its function.
	Inputs    string `json:"inputs"`
	Test      string `json:"test"`
	arguments []string
}

func (m *Machine) result() *Result {
	result := &Result{
		Notes: m.notes, Failures: m.failures, Unsupported: m.unsupported, DoesNotEnd: m.doesNotEnd,
		IsCutShort: m.isCutShort, Taken: map[string][]int{}, Paths: m.paths,
	}
	if len(m.failures) > 0 {
		result.Test = m.testFile()
	}
	for limit := range m.limits {
		result.Limits = append(result.Limits, limit)
	}
	slices.Sort(result.Limits)
	var records []*record
	for _, each := range m.records {
		if each.code.IsOwn {
			records = append(records, each)
		}
	}
	slices.SortFunc(records, func(one, other *record) int { return cmp.Compare(one.name, other.name) })
	for _, each := range records {
		m.addRecord(result, each)
	}
	if !m.hasEnded {
		result.Vacuous = []Remark{{&Place{m.entry.Function.String(), -1}, "no input meets the premises and gets to the end"}}
	}
	var variables []string
	for variable := range m.variablesUsed {
		if !types.Identical(elementOf(variable.Type()), types.Universe.Lookup("error").Type()) {
			variables = append(variables, variable.Name())
		}
	}
	if slices.Sort(variables); len(variables) > 0 {
		result.Notes = append(result.Notes, "with "+strings.Join(variables, ", ")+" as initialised")
	}
	return result
}

func (m *Machine) addRecord(result *Result, record *record) {
	function := record.code.Function
	if record.isPremised {
		result.Notes = append(result.Notes, module.Name(function)+" requires "+strings.Join(m.module.Premises(function), " and "))
	}
	if record.mayNotEnd {
		result.Endless = append(result.Endless, module.Name(function))
	}
	for _, step := range record.code.Steps {
		if kind := record.obligations[step.Number]; kind != "" && !m.target.IsLemma {
			result.Obligations = append(result.Obligations, Remark{&Place{record.name, step.Number}, kind})
		}
		for side := 2 * step.Number; side < 2*step.Number+2; side++ {
			if record.isTaken[side] && step.IsBranch() && m.target.IsLemma {
				result.Taken[record.name] = append(result.Taken[record.name], side)
			}
		}
	}
	if function != m.entry.Function || !m.target.IsLemma {
		return
	}
	// A part of a lemma that is never evaluated lies behind a premise that never holds. `return false` is meant not to be.
	for at, block := range record.code.Blocks {
		if work := slices.IndexFunc(block.Steps, doesWork); !record.isReached[at] && !block.IsDirective && work >= 0 {
			result.Vacuous = append(result.Vacuous, Remark{&Place{record.name, block.Steps[work].Number}, "no input gets to this part of the lemma"})
		}
	}
}

func doesWork(step *module.Step) bool {
	switch instruction := step.Instruction.(type) {
	case *ssa.Jump, *ssa.Phi, *ssa.RunDefers, *ssa.Panic, *ssa.MakeInterface:
		return false
	case *ssa.Return:
		_, isConstant := instruction.Results[0].(*ssa.Const)
		return !isConstant
	}
	return true
}
