// Package module loads a Go module as the compiler sees it, with its directives compiled in.
package module

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

//go:embed models/models.go
var models []byte

const modelsFolder = "reqproofmodels"

// Fault is why something cannot be checked.
type Fault struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	// IsOfTheCode says that the compiler refuses it too.
	IsOfTheCode bool `json:"is_of_the_code"`
}

type Module struct {
	Program *ssa.Program
	Models  *ssa.Package
	Sizes   types.Sizes
	// Functions are all that the module's files define.
	Functions []*ssa.Function
	// Changers has, for a package variable, a function that changes it after its package is initialised.
	Changers map[*ssa.Global]*ssa.Function
	// IsFromOutside has those that the linker fills in.
	IsFromOutside map[types.Object]bool
	root          string
	tags          []string
	files         []*file
	// By folder.
	packages map[string]*packages.Package
	own      map[*types.Package]bool
	standard map[*types.Package]bool
	codes    map[*ssa.Function]*Code
}

func Load(root string, tags []string) (*Module, *Fault) {
	m := &Module{root: root, tags: tags, own: map[*types.Package]bool{}, codes: map[*ssa.Function]*Code{}}
	if fault := m.readFiles(); fault != nil {
		return nil, fault
	}
	var loaded []*packages.Package
	var fault *Fault
	// A directive that does not compile is left out, so that it stops only what depends on it.
	for isWhole := false; !isWhole; isWhole = !m.blameDirectives(loaded) {
		if loaded, fault = m.loadPackages(m.overlay()); fault != nil {
			return nil, fault
		}
	}
	m.Program, _ = ssautil.AllPackages(loaded, ssa.InstantiateGenerics|ssa.GlobalDebug)
	m.packages, m.Sizes = map[string]*packages.Package{}, loaded[0].TypesSizes
	for _, each := range loaded {
		if len(each.GoFiles) == 0 {
			continue
		} else if folder := path.Dir(m.relative(each.GoFiles[0])); folder == modelsFolder {
			m.Models = m.Program.Package(each.Types)
		} else {
			m.packages[folder], m.own[each.Types] = each, true
		}
	}
	m.standard, m.IsFromOutside = map[*types.Package]bool{}, map[types.Object]bool{}
	packages.Visit(loaded, nil, func(each *packages.Package) {
		if m.standard[each.Types] = each.Module == nil; each.Module != nil {
			m.findVariablesFromOutside(each)
		}
	})
	m.findFunctions()
	m.findChangers()
	return m, nil
}

func (m *Module) loadPackages(overlay map[string][]byte) ([]*packages.Package, *Fault) {
	loaded, err := packages.Load(&packages.Config{
		Mode:       packages.LoadAllSyntax | packages.NeedModule,
		Dir:        m.root,
		BuildFlags: []string{"-tags=" + strings.Join(m.tags, ",")},
		Overlay:    overlay,
	}, "./...")
	if err != nil || len(loaded) == 0 {
		return nil, &Fault{Path: "go.mod", Message: fmt.Sprint("Go cannot load the module: ", err)}
	}
	return loaded, nil
}

// compilerErrors gives the first for each folder, of the files as they are. A directive can hide one, as by using a variable.
func (m *Module) compilerErrors() map[string]*Fault {
	faults := map[string]*Fault{}
	loaded, _ := m.loadPackages(nil)
	for _, each := range loaded {
		if len(each.GoFiles) > 0 {
			faults[path.Dir(m.relative(each.GoFiles[0]))] = m.firstError(each)
		}
	}
	return faults
}

func (m *Module) relative(file string) string {
	return strings.TrimPrefix(file, m.root+"/")
}

// readFiles takes those that have directives. Whether they are in the build is known only later.
func (m *Module) readFiles() (fault *Fault) {
	filepath.WalkDir(m.root, func(name string, entry fs.DirEntry, _ error) error {
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		bytes, _ := os.ReadFile(name)
		f, set := &file{path: m.relative(name), text: string(bytes)}, token.NewFileSet()
		if strings.Contains(f.text, Mark) || strings.HasPrefix(f.path, modelsFolder+"/") {
			fault = &Fault{Path: f.path, Message: "names that start with " + Mark + " are the translator's"}
		}
		if !strings.Contains(f.text, "reqproof:") || strings.HasPrefix(f.path, "vendor/") {
			return nil
		} else if syntax, err := parser.ParseFile(set, name, bytes, parser.ParseComments); err == nil {
			f.syntax, f.lines = syntax, set.File(syntax.Pos())
			f.findDirectives()
			m.files = append(m.files, f)
		}
		return nil
	})
	return fault
}

func (m *Module) overlay() map[string][]byte {
	overlay := map[string][]byte{filepath.Join(m.root, modelsFolder, "models.go"): models}
	for _, f := range m.files {
		if len(f.directives) == 0 {
			continue
		}
		name := filepath.Join(m.root, f.path)
		overlay[name] = f.compiled()
		// A file that no build takes may be of another package.
		if markersFile := filepath.Join(filepath.Dir(name), Mark+".go"); overlay[markersFile] == nil || !isConstrained(f.syntax) {
			overlay[markersFile] = []byte("package " + f.syntax.Name.Name + markers)
		}
	}
	return overlay
}

func isConstrained(syntax *ast.File) bool {
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < syntax.Package && constraint.MatchString(comment.Text) {
				return true
			}
		}
	}
	return false
}

var (
	constraint = regexp.MustCompile(`^//(go:build|\s*\+build)`)
	position   = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)
)

func (m *Module) faultOf(err packages.Error) *Fault {
	fault := &Fault{Message: err.Msg, IsOfTheCode: true}
	if found := position.FindStringSubmatch(err.Pos); found != nil {
		fault.Path = m.relative(found[1])
		fault.Line, _ = strconv.Atoi(found[2])
	}
	return fault
}

func (m *Module) blameDirectives(loaded []*packages.Package) (hasFound bool) {
	for _, each := range loaded {
		for _, err := range each.Errors {
			fault := m.faultOf(err)
			for _, d := range m.directivesIn(fault.Path) {
				if d.Fault == "" && d.Line <= fault.Line && fault.Line <= d.LastLine {
					d.Fault, hasFound = strings.ReplaceAll(err.Msg, markLemma, ""), true
				}
			}
		}
	}
	return hasFound
}

func (m *Module) directivesIn(path string) []*Directive {
	for _, f := range m.files {
		if f.path == path {
			return f.directives
		}
	}
	return nil
}

// IsOwn says whether a function is in the module's source, as against a library's or one that the compiler makes.
func (m *Module) IsOwn(function *ssa.Function) bool {
	function = origin(function)
	return function.Pkg != nil && m.own[function.Pkg.Pkg] && function.Syntax() != nil
}

func (m *Module) OwnsVariable(variable *ssa.Global) bool {
	return m.own[variable.Pkg.Pkg]
}

// IsLemma says whether a function is a lemma, or lies within one.
func IsLemma(function *ssa.Function) bool {
	return strings.HasPrefix(function.Name(), markLemma)
}

func origin(function *ssa.Function) *ssa.Function {
	if generic := function.Origin(); generic != nil {
		return generic
	}
	return function
}
