package module

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

func (m *Module) findFunctions() {
	var add func(*ssa.Function)
	add = func(function *ssa.Function) {
		if function.Syntax() != nil {
			m.Functions = append(m.Functions, function)
		}
		for _, inner := range function.AnonFuncs {
			add(inner)
		}
	}
	for _, each := range m.packages {
		compiled := m.Program.Package(each.Types)
		if compiled == nil {
			continue
		}
		compiled.Build()
		for _, member := range compiled.Members {
			if function, is := member.(*ssa.Function); is {
				add(function)
			}
		}
		for _, syntax := range each.Syntax {
			for _, declaration := range syntax.Decls {
				if method, is := declaration.(*ast.FuncDecl); is && method.Recv != nil && method.Name.Name != "_" {
					add(m.Program.FuncValue(each.TypesInfo.Defs[method.Name].(*types.Func)))
				}
			}
		}
	}
	slices.SortFunc(m.Functions, func(one, other *ssa.Function) int { return strings.Compare(one.String(), other.String()) })
}

// Name is as a reader of the function's package would write it.
func Name(function *ssa.Function) string {
	function = origin(function)
	if function.Pkg == nil {
		return function.String()
	}
	return strings.ReplaceAll(function.RelString(function.Pkg.Pkg), markLemma, "")
}

func (m *Module) pathOf(function *ssa.Function) string {
	return m.relative(m.Program.Fset.PositionFor(function.Pos(), false).Filename)
}

// directivesOf gives those that are compiled into a function, or would be.
func (m *Module) directivesOf(function *ssa.Function) (own []*Directive) {
	for function = origin(function); function.Parent() != nil; {
		function = function.Parent()
	}
	line := m.Program.Fset.PositionFor(function.Pos(), false).Line
	for _, f := range m.files {
		for _, d := range f.directives {
			if d.Kind != "lemma" && d.Path == m.pathOf(function) && (d.host == nil || f.line(d.host.Name.Pos()) == line) {
				own = append(own, d)
			}
		}
	}
	return own
}

// Premises gives the text of each of a function's `requires`.
func (m *Module) Premises(function *ssa.Function) (texts []string) {
	for _, d := range m.directivesOf(function) {
		if d.Kind == "requires" {
			texts = append(texts, d.Text)
		}
	}
	return texts
}
