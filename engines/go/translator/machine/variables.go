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
	m.path = path{isInitialising: true, isSpoilt: map[*ssa.Function]bool{}}
	defer func() { m.path = interrupted }()
	for _, member := range home.Members {
		if global, is := member.(*ssa.Global); is {
			m.variables[global] = m.allocate(global, elementOf(global.Type()), Opaque("so large a package variable"))
			if m.module.IsFromOutside[global.Object()] {
				m.variables[global].value = Opaque("a package variable that the linker fills in")
			} else {
				succeeds(func() { m.variables[global].value = m.zeroOf(elementOf(global.Type())) })
			}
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
	if step := f.step; !succeeds(func() { value = m.execute(instruction) }) {
		m.frame, f.step, value = f, step, Opaque("a package variable that is made with "+nameOf(instruction))
		if call, is := instruction.(*ssa.Call); is {
			m.spoil(Aggregate(append(m.getAll(call.Call.Args), m.get(call.Call.Value))), value.(Opaque))
		}
	}
	return value
}

// spoil makes all opaque that a call which was not run could have changed through a value.
func (m *Machine) spoil(value Value, cause Opaque) {
	switch value := value.(type) {
	case Aggregate:
		for _, part := range value {
			m.spoil(part, cause)
		}
	case Pointer:
		if object := value.object; object != nil && !object.isConstant {
			old := object.value
			object.value = cause
			m.spoil(old, cause)
		}
	case Slice:
		m.spoil(value.array, cause)
	case untyped:
		m.spoil(value.pointer, cause)
	case Interface:
		m.spoil(value.value, cause)
	case Closure:
		if m.spoil(Aggregate(value.bound), cause); value.function != nil && !m.isSpoilt[value.function] {
			m.isSpoilt[value.function] = true
			for _, variable := range m.module.VariablesOf(value.function) {
				if m.module.OwnsVariable(variable) {
					m.spoil(m.variable(variable), cause)
				}
			}
			delete(m.isSpoilt, value.function)
		}
	}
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
