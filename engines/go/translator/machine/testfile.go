package machine

import (
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"slices"
	"strings"

	"proofhouse/module"
)

func (m *Machine) describeInputs(failure *Failure) {
	home := m.entry.Function.Pkg.Pkg
	qualifier := func(other *types.Package) string {
		if other == home {
			return ""
		}
		m.imports[module.Import{Name: other.Name(), Path: other.Path()}] = true
		return other.Name()
	}
	for at, literal := range m.literals {
		failure.Inputs += m.entry.Function.Params[at].Name() + " = " + literal(&style{qualifier: qualifier}) + "\n"
		failure.arguments = append(failure.arguments, literal(&style{qualifier: qualifier, isExact: true}))
	}
	if receiver := m.entry.Function.Signature.Recv(); receiver != nil {
		failure.arguments[0] = "(" + types.TypeString(receiver.Type(), qualifier) + ")(" + failure.arguments[0] + ")"
	}
	failure.Test = fmt.Sprintf("TestCounterexample_%s_%d", strings.ReplaceAll(m.target.Name, ".", "_"), len(m.failures)+1)
}

// testFile goes into the package's folder. Each of its tests fails on the real code.
func (m *Machine) testFile() string {
	function, imports := m.entry.Function, maps.Clone(m.entry.Imports)
	maps.Copy(imports, m.imports)
	imports[module.Import{Name: "testing", Path: "testing"}] = true
	var lines []string
	for each := range imports {
		name, path := each.Name, each.Path
		if path == name || strings.HasSuffix(path, "/"+name) {
			name = ""
		}
		lines = append(lines, fmt.Sprintf("%s %q\n", name, path))
	}
	slices.Sort(lines)
	text := fmt.Sprintf("package %s\n\nimport (\n%s)\n", function.Pkg.Pkg.Name(), strings.Join(lines, ""))
	for _, failure := range m.failures {
		callee, arguments := function.Name(), failure.arguments
		if function.Signature.Recv() != nil {
			callee, arguments = arguments[0]+"."+callee, arguments[1:]
		}
		list := "(" + strings.Join(arguments, ", ") + map[bool]string{true: "..."}[function.Signature.Variadic()] + ")"
		body := callee + list
		if m.target.IsLemma {
			body = fmt.Sprintf("lemma := %s\nif !lemma%s {\ncounterexample.Fatal(%q)\n}", m.entry.Lemma, list, lemmaIsFalse)
		}
		text += fmt.Sprintf("\nfunc %s(counterexample *testing.T) {\n%s\n}\n", failure.Test, body)
	}
	formatted, err := format.Source([]byte(text))
	if err != nil {
		panic(err)
	}
	return string(formatted)
}
