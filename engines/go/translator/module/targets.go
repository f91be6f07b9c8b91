package module

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// Target is a lemma, or a function that must not panic.
type Target struct {
	// Folder is its package's, and Path a lemma's file. Name is such as `Delete` or `Parser.Next`.
	Folder  string `json:"folder"`
	Name    string `json:"name"`
	Path    string `json:"path"`
	IsLemma bool   `json:"is_lemma"`
	Bound   int    `json:"bound"`
}

// Entry is where a target's check begins.
type Entry struct {
	Function *ssa.Function
	// Lemma is its function literal, and Imports has the packages that this names.
	Lemma   string
	Imports map[Import]bool
}

type Import struct{ Name, Path string }

// Find gives neither an entry nor a fault if the module has no such target.
func (m *Module) Find(target Target) (*Entry, *Fault) {
	home := m.packages[target.Folder]
	if fault := m.firstError(home); fault != nil {
		return nil, fault
	} else if target.IsLemma {
		return m.findLemma(target, home)
	}
	for _, function := range m.Functions {
		name := strings.NewReplacer("(", "", ")", "", "*", "").Replace(Name(function))
		if home != nil && function.Pkg.Pkg == home.Types && name == target.Name {
			if function.TypeParams().Len() > 0 {
				return nil, m.faultAt(function, "a generic function is checked only through its callers")
			}
			return &Entry{Function: function, Imports: map[Import]bool{}}, nil
		}
	}
	return nil, nil
}

func (m *Module) faultAt(function *ssa.Function, message string) *Fault {
	return &Fault{Path: m.pathOf(function), Line: m.Program.Fset.Position(function.Pos()).Line, Message: message}
}

func (m *Module) firstError(home *packages.Package) (fault *Fault) {
	if home == nil {
		return nil
	}
	packages.Visit([]*packages.Package{home}, nil, func(each *packages.Package) {
		if fault == nil && len(each.Errors) > 0 {
			fault = m.faultOf(each.Errors[0])
		}
	})
	return fault
}

func (d *Directive) fault() *Fault {
	return &Fault{Path: d.Path, Line: d.Line, Message: "this " + d.Kind + " cannot be read: " + d.Fault}
}

func (m *Module) findLemma(target Target, home *packages.Package) (*Entry, *Fault) {
	var found *Directive
	for _, d := range m.directivesIn(target.Path) {
		if d.Kind != "lemma" || d.Name != target.Name {
			continue
		} else if home == nil || !slices.Contains(home.GoFiles, path.Join(m.root, d.Path)) {
			message := "this lemma's file is not in the build; if it needs a build tag, put that under `tags` in proofhouse.toml"
			return nil, &Fault{Path: d.Path, Line: d.Line, Message: message}
		} else if d.Fault != "" {
			return nil, d.fault()
		}
		found = d
	}
	if found == nil {
		return nil, nil
	}
	return m.entryOf(found, home)
}

func (m *Module) entryOf(lemma *Directive, home *packages.Package) (*Entry, *Fault) {
	function := m.Program.Package(home.Types).Func(markLemma + lemma.Name)
	if results := function.Signature.Results(); results.Len() != 1 || results.At(0).Type() != types.Typ[types.Bool] {
		return nil, m.faultAt(function, "a lemma must return one bool")
	}
	entry := &Entry{Function: function, Lemma: lemma.Text, Imports: map[Import]bool{}}
	isSelected := map[*ast.Ident]bool{}
	ast.Inspect(function.Syntax(), func(node ast.Node) bool {
		if selector, is := node.(*ast.SelectorExpr); is {
			isSelected[selector.Sel] = true
		} else if name, is := node.(*ast.Ident); is && !isSelected[name] && home.TypesInfo.Uses[name] != nil {
			used := home.TypesInfo.Uses[name]
			if imported, is := used.(*types.PkgName); is {
				entry.Imports[Import{name.Name, imported.Imported().Path()}] = true
			} else if from := used.Pkg(); from != nil && from != home.Types && used.Parent() == from.Scope() {
				entry.Imports[Import{".", from.Path()}] = true
			}
		}
		return true
	})
	return entry, nil
}
