package module

import (
	"cmp"
	"go/build"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Outline is all that is known of a module before Z3 is asked anything.
type Outline struct {
	// Targets has nil for one that is not there.
	Targets   []*Outlined       `json:"targets"`
	Functions map[string]*Lines `json:"functions"`
	// Plain are the files that every build takes.
	Plain []string `json:"plain"`
}

type Outlined struct {
	Fault *Fault `json:"fault"`
	// Key covers all that the result depends on. Claim covers what is claimed: the lemma and the premises.
	Key   string   `json:"key"`
	Claim string   `json:"claim"`
	Files []string `json:"files"`
}

// Lines leads from a function's steps to the source.
type Lines struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Steps []int  `json:"steps"`
	// Branches are the numbers of the steps that are tests.
	Branches []int `json:"branches"`
	// Origin is the function's own key, or for an instance that of the generic one.
	Origin  string `json:"origin"`
	IsLemma bool   `json:"is_lemma"`
}

func (m *Module) Outline(targets []Target) *Outline {
	outline := &Outline{Targets: []*Outlined{}, Functions: map[string]*Lines{}, Plain: m.plainFiles()}
	functions, errors := slices.Clone(m.Functions), m.compilerErrors()
	for _, target := range targets {
		var outlined *Outlined
		entry, fault := m.Find(target)
		if fault = cmp.Or(errors[target.Folder], fault); fault != nil {
			outlined = &Outlined{Fault: fault, Files: []string{}}
		} else if entry != nil {
			var reached []*ssa.Function
			outlined, reached = m.outlineEntry(entry)
			functions = append(functions, reached...)
		}
		outline.Targets = append(outline.Targets, outlined)
	}
	for _, function := range functions {
		if m.IsOwn(function) && (IsLemma(function) || !strings.HasPrefix(function.Name(), Mark)) {
			outline.Functions[function.String()] = m.linesOf(function)
		}
	}
	return outline
}

func (m *Module) outlineEntry(entry *Entry) (*Outlined, []*ssa.Function) {
	key, claim := m.newDigest(), m.newDigest()
	key.write(entry.Lemma)
	key.reach(entry.Function)
	outlined := &Outlined{Key: key.finish(), Files: []string{}}
	premised := []*ssa.Function{entry.Function}
	claim.addType(entry.Function.Signature)
	for _, function := range key.functions {
		if !m.IsOwn(function) || function.Pos() == 0 || strings.HasSuffix(m.pathOf(function), Mark+".go") {
			continue
		} else if !slices.Contains(outlined.Files, m.pathOf(function)) {
			outlined.Files = append(outlined.Files, m.pathOf(function))
		}
		for _, d := range m.directivesOf(function) {
			if d.Fault != "" && outlined.Fault == nil {
				outlined.Fault = d.fault()
			}
		}
		if IsLemma(function) {
			claim.addSteps(m.Code(function).Steps, false)
			premised = append(premised, m.Code(function).callees()...)
		}
	}
	// A premise counts with all that it calls.
	premises := m.newDigest()
	for _, function := range premised {
		if steps := m.Code(function).premises(); len(steps) > 0 {
			premises.write(function, function.Signature, m.Premises(function))
			premises.addSteps(steps, true)
		}
	}
	outlined.Claim = claim.finish() + premises.finish()
	return outlined, key.functions
}

func (c *Code) callees() (callees []*ssa.Function) {
	for _, step := range c.Steps {
		if call, is := step.Instruction.(*ssa.Call); is && call.Call.StaticCallee() != nil {
			callees = append(callees, call.Call.StaticCallee())
		}
	}
	return callees
}

func (c *Code) premises() (steps []*Step) {
	for _, marker := range c.Steps {
		if MarkerOf(marker.Instruction) == MarkPremises {
			for _, step := range c.Steps {
				if marker.Instruction.Block().Succs[0].Dominates(step.Instruction.Block()) {
					steps = append(steps, step)
				}
			}
		}
	}
	return steps
}

func (m *Module) linesOf(function *ssa.Function) *Lines {
	lines := &Lines{
		Name:     Name(function),
		Path:     m.pathOf(function),
		Line:     m.Program.Fset.Position(function.Pos()).Line,
		Steps:    []int{},
		Branches: []int{},
		Origin:   origin(function).String(),
		IsLemma:  IsLemma(function),
	}
	for _, step := range m.Code(function).Steps {
		if lines.Steps = append(lines.Steps, step.Line); step.IsBranch() {
			lines.Branches = append(lines.Branches, step.Number)
		}
	}
	return lines
}

func (m *Module) plainFiles() []string {
	// A name such as `fast_linux.go` is a constraint too.
	plain, nowhere := []string{}, build.Context{GOOS: "none", GOARCH: "none"}
	for _, each := range m.packages {
		for _, syntax := range each.Syntax {
			name := m.Program.Fset.PositionFor(syntax.Pos(), false).Filename
			if matches, _ := nowhere.MatchFile(filepath.Split(name)); matches && !isConstrained(syntax) {
				plain = append(plain, m.relative(name))
			}
		}
	}
	slices.Sort(plain)
	return plain
}
