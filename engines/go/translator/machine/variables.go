package machine

import (
	"golang.org/x/tools/go/ssa"
	"proofhouse/module"
)

// variable gives a package variable, with the value that it has once its package is initialised.
func (m *Machine) variable(global *ssa.Global) Pointer {
	if changer := m.module.Changers[global]; changer != nil && !m.isInitialising {
		panic(uncovered("the package variable " + global.Name() + ", which " + module.Name(changer) + " changes"))
	} else if !m.isInitialising && m.module.OwnsVariable(global) {
		m.variablesUsed[global] = true
	}
	if m.variables[global] == nil {
		m.initialise(global.Pkg)
	}
	return Pointer{object: m.variables[global]}
}

// initialise runs a package's initialisers. Those of its imports run when their own variables are needed.
func (m *Machine) initialise(home *ssa.Package) {
	interrupted := m.path
	m.path = path{isInitialising: true}
	defer func() { m.path = interrupted }()
	for _, member := range home.Members {
		if global, is := member.(*ssa.Global); is {
			m.variables[global] = m.allocate(global, elementOf(global.Type()), Opaque("so large a package variable"))
			succeeds(func() { m.variables[global].value = m.zeroOf(elementOf(global.Type())) })
		}
	}
	if !succeeds(func() { m.call(Closure{function: home.Func("init")}, nil, false) }) {
		for global, object := range m.variables {
			if global.Pkg == home {
				object.value = Opaque("the initialisation of the package " + home.Pkg.Path())
			}
		}
	}
}

// executeOrSkip is for a step of a package's initialiser. A variable whose value is not covered stops only what uses it.
func (m *Machine) executeOrSkip(f *frame) (value Value) {
	instruction := f.step.Instruction
	if call, is := instruction.(*ssa.Call); is && call.Call.StaticCallee() != nil {
		if callee := call.Call.StaticCallee(); callee.Name() == "init" && callee.Synthetic != "" {
			return nil
		} else if module.IsInitialiser(callee) {
			return m.execute(instruction)
		}
	}
	if !succeeds(func() { value = m.execute(instruction) }) {
		m.frame, value = f, Opaque("a package variable that is made with "+nameOf(instruction))
	}
	return value
}

func succeeds(action func()) (hasSucceeded bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil, uncovered:
		default:
			panic(cause)
		}
	}()
	action()
	return true
}
