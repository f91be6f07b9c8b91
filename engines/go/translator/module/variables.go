package module

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// IsInitialiser says whether a function is one of those that are named init in the source.
func IsInitialiser(function *ssa.Function) bool {
	return strings.HasPrefix(function.Name(), "init#")
}

var linkerDirective = regexp.MustCompile(`^//go:(embed|linkname) `)

func (m *Module) findVariablesFromOutside(home *packages.Package) {
	isMarked := func(doc *ast.CommentGroup) bool {
		return doc != nil && slices.ContainsFunc(doc.List, func(line *ast.Comment) bool { return linkerDirective.MatchString(line.Text) })
	}
	for _, syntax := range home.Syntax {
		for _, declaration := range syntax.Decls {
			if group, is := declaration.(*ast.GenDecl); is && group.Tok == token.VAR {
				for _, spec := range group.Specs {
					if variables := spec.(*ast.ValueSpec); isMarked(group.Doc) || isMarked(variables.Doc) {
						m.IsFromOutside[home.TypesInfo.Defs[variables.Names[0]]] = true
					}
				}
			}
		}
	}
}

// findChangers follows an address through the module's calls, as long as it is not stored.
func (m *Module) findChangers() {
	m.Changers = map[*ssa.Global]*ssa.Function{}
	runsLater, isWritten := m.runningLater(), map[*ssa.Parameter]bool{}
	for known := -1; known < len(isWritten); {
		known = len(isWritten)
		for _, function := range m.Functions {
			for _, step := range m.Code(function).Steps {
				for _, address := range m.written(step.Instruction, isWritten) {
					switch root := rootOf(address).(type) {
					case *ssa.Parameter:
						isWritten[root] = true
					case *ssa.Global:
						if function.Pkg != root.Pkg || runsLater[function] {
							m.Changers[root] = function
						}
					}
				}
			}
		}
	}
}

func (m *Module) written(instruction ssa.Instruction, isWritten map[*ssa.Parameter]bool) (addresses []ssa.Value) {
	if store, is := instruction.(*ssa.Store); is {
		return []ssa.Value{store.Addr}
	} else if _, is := instruction.(ssa.CallInstruction); !is {
		return nil
	}
	call := instruction.(ssa.CallInstruction).Common()
	if builtin, is := call.Value.(*ssa.Builtin); is && (builtin.Name() == "copy" || builtin.Name() == "clear") {
		return call.Args[:1]
	} else if callee := call.StaticCallee(); callee != nil {
		for at, argument := range call.Args {
			_, isAVariable := argument.(*ssa.Global)
			if parameters := origin(callee).Params; m.IsOwn(callee) && at < len(parameters) && isWritten[parameters[at]] || !m.IsOwn(callee) && isAVariable {
				addresses = append(addresses, argument)
			}
		}
	}
	return addresses
}

func rootOf(address ssa.Value) ssa.Value {
	switch address.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice, *ssa.UnOp, *ssa.ChangeType:
		return rootOf(*address.(ssa.Instruction).Operands(nil)[0])
	}
	return address
}

// runningLater has all functions but those that only initialisers call.
func (m *Module) runningLater() map[*ssa.Function]bool {
	later, callees := map[*ssa.Function]bool{}, map[*ssa.Function][]*ssa.Function{}
	all := slices.Clone(m.Functions)
	for _, each := range m.packages {
		if compiled := m.Program.Package(each.Types); compiled != nil {
			all = append(all, compiled.Func("init"))
		}
	}
	isCalled, isAValue := map[*ssa.Function]bool{}, map[*ssa.Function]bool{}
	for _, function := range all {
		for _, step := range m.Code(function).Steps {
			_, isACall := step.Instruction.(*ssa.Call)
			for at, operand := range step.Operands {
				if other, is := operand.Value.(*ssa.Function); is && isACall && at == 0 {
					isCalled[origin(other)], callees[function] = true, append(callees[function], origin(other))
				} else if is {
					isAValue[origin(other)] = true
				}
			}
		}
	}
	var add func(*ssa.Function)
	add = func(function *ssa.Function) {
		if !later[function] {
			later[function] = true
			for _, callee := range callees[function] {
				add(callee)
			}
		}
	}
	for _, function := range m.Functions {
		isOpen := token.IsExported(function.Name()) || function.Signature.Recv() != nil || isAValue[function] || !isCalled[function]
		if isOpen && !IsInitialiser(function) {
			add(function)
		}
	}
	return later
}

// VariablesOf gives those that a function names, or that one does which it can come to outside the standard library.
func (m *Module) VariablesOf(function *ssa.Function) (variables []*ssa.Global) {
	reached := m.newDigest()
	reached.reach(function)
	for at := 0; at < len(reached.functions); at++ {
		for _, step := range m.Code(reached.functions[at]).Steps {
			if wrapping, is := step.Instruction.(*ssa.MakeInterface); is {
				reached.reachMethods(wrapping.X.Type())
			}
			for _, operand := range step.Operands {
				if callee, is := operand.Value.(*ssa.Function); is {
					reached.reach(callee)
				} else if variable, is := operand.Value.(*ssa.Global); is {
					variables = append(variables, variable)
				}
			}
		}
	}
	return variables
}
