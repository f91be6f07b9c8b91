package machine

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
	"proofhouse/module"
	"proofhouse/term"
)

const (
	mostSteps = 20_000_000
	mostCalls = 2_000
)

type frame struct {
	code   *module.Code
	record *record
	caller *frame
	depth  int
	values []Value
	step   *module.Step
	loops  []*activeLoop
	// isPremised says that the function's `requires` choose the inputs. In any other call, the callee just runs.
	isPremised bool
	// outer is the nearest call of the same function.
	outer    *frame
	turns    turns
	measures []term.Term
}

func (m *Machine) callOf(call *ssa.Call) Value {
	if builtin, is := call.Call.Value.(*ssa.Builtin); is {
		return m.builtin(builtin.Name(), &call.Call)
	} else if marker := module.MarkerOf(call); marker != "" {
		return m.mark(marker, m.getAll(call.Call.Args))
	}
	arguments := m.getAll(call.Call.Args)
	if method := call.Call.Method; method != nil {
		receiver := as[Interface](m.get(call.Call.Value))
		m.require(term.Bool(receiver.dynamic != nil), nilDereference)
		function := m.module.Program.LookupMethod(receiver.dynamic, method.Pkg(), method.Name())
		return m.call(Closure{function: function}, append([]Value{receiver.value}, arguments...), false)
	}
	callee, isStatic := as[Closure](m.get(call.Call.Value)), call.Call.StaticCallee() != nil
	if !isStatic {
		m.require(term.Bool(callee.function != nil), nilDereference)
	}
	return m.call(callee, arguments, isStatic && module.IsLemma(call.Parent()))
}

func (m *Machine) model(name string, arguments ...Value) Value {
	return m.call(Closure{function: m.module.Models.Func(name)}, arguments, false)
}

func (m *Machine) call(callee Closure, arguments []Value, isPremised bool) Value {
	record := m.recordOf(callee.function)
	switch name := record.name; {
	case name == "runtime.KeepAlive":
		return nil
	case name == "internal/abi.NoEscape":
		return arguments[0]
	case record.model != nil:
		return m.call(Closure{function: record.model}, arguments, false)
	case len(record.code.Blocks) == 0:
		panic(uncovered("a function with no Go source, " + name))
	}
	f := &frame{code: record.code, record: record, caller: m.frame, values: make([]Value, record.code.Slots), isPremised: isPremised}
	copy(f.values[copy(f.values, arguments):], callee.bound)
	if f.turns.forks = m.forks; m.frame != nil {
		f.depth = m.frame.depth + 1
	}
	for f.outer = m.frame; f.outer != nil && f.outer.code != f.code; {
		f.outer = f.outer.caller
	}
	if f.depth > mostCalls {
		panic(uncovered("so deep a recursion"))
	} else if f.outer != nil {
		f.turns = f.outer.turns
		m.turn(&f.turns, module.Name(callee.function)+" calls itself")
	}
	m.frame = f
	result := m.run(f)
	m.frame = f.caller
	return result
}

func (m *Machine) run(f *frame) Value {
	for block := f.code.Function.Blocks[0]; ; {
		steps := f.code.Blocks[block.Index].Steps
		if m.steps += len(steps); m.steps > mostSteps {
			panic(uncovered("so long a run, which may never end"))
		}
		// Only now, since a premise can end a path within a block.
		isRecording := m.isRecording()
		if m.runUpToTheEnd(f, steps); isRecording {
			f.record.isReached[block.Index] = true
		}
		from := block
		switch end := f.step.Instruction.(type) {
		case *ssa.Jump:
			block = block.Succs[0]
		case *ssa.If:
			from, block = m.test(f, end)
		case *ssa.Panic:
			m.require(term.False, "a call of panic")
		case *ssa.Return:
			if m.leaveLoops(f, nil); len(end.Results) == 1 {
				return m.get(end.Results[0])
			}
			return Aggregate(m.getAll(end.Results))
		}
		m.enter(f, from, block)
	}
}

func (m *Machine) runUpToTheEnd(f *frame, steps []*module.Step) {
	for _, f.step = range steps[:len(steps)-1] {
		if _, isPhi := f.step.Instruction.(*ssa.Phi); isPhi {
			continue
		} else if m.isInitialising && f.caller == nil {
			f.values[f.step.Slot] = m.executeOrSkip(f)
		} else {
			f.values[f.step.Slot] = m.execute(f.step.Instruction)
		}
	}
	f.step = steps[len(steps)-1]
}

func phisOf(f *frame, block *ssa.BasicBlock) []*module.Step {
	steps := f.code.Blocks[block.Index].Steps
	return steps[:slices.IndexFunc(steps, func(step *module.Step) bool {
		_, isPhi := step.Instruction.(*ssa.Phi)
		return !isPhi
	})]
}

func (m *Machine) enter(f *frame, from, block *ssa.BasicBlock) {
	phis, edge := phisOf(f, block), slices.Index(block.Preds, from)
	values := make([]Value, 0, 8)
	for _, f.step = range phis {
		values = append(values, m.get(f.step.Operands[edge].Value))
	}
	for at, phi := range phis {
		f.values[phi.Slot] = values[at]
	}
	m.leaveLoops(f, block)
	if loop := f.code.Blocks[block.Index].Loop; loop != nil {
		m.comeToLoop(f, loop, phis)
	}
}

// test gives the edge that is taken.
//
// If no coverage is asked for, tests that lead to one place count as one, as do those of `case ' ', '\t'`. That leaves far fewer paths.
func (m *Machine) test(f *frame, test *ssa.If) (from, to *ssa.BasicBlock) {
	step, block, condition := f.step, test.Block(), as[term.Term](m.get(test.Cond))
	sources, targets := [2]*ssa.BasicBlock{block, block}, [2]*ssa.BasicBlock(block.Succs)
	for side := 0; side < 2 && !m.target.IsLemma && !condition.IsConstant(); side++ {
		if next := targets[1-side]; goesOnTesting(f, next, side, sources[side], targets[side]) {
			m.runUpToTheEnd(f, f.code.Blocks[next.Index].Steps)
			further := as[term.Term](m.get(f.step.Instruction.(*ssa.If).Cond))
			condition = [2]func(term.Term) term.Term{condition.Or, condition.And}[side](further)
			sources[1-side], targets[1-side], side = next, next.Succs[1-side], -1
		}
	}
	side := 1
	if m.branch(condition) {
		side = 0
	}
	if m.isRecording() {
		f.record.isTaken[2*step.Number+side] = true
	}
	return sources[side], targets[side]
}

// goesOnTesting says whether a block only compares integers, and on one side leads to the target just as the source does.
func goesOnTesting(f *frame, block *ssa.BasicBlock, side int, source, target *ssa.BasicBlock) bool {
	steps := f.code.Blocks[block.Index].Steps
	if len(block.Preds) != 1 || len(steps) != 2 || len(block.Succs) != 2 || block.Succs[side] != target {
		return false
	}
	comparison, is := steps[0].Instruction.(*ssa.BinOp)
	if !is || comparison.Op.Precedence() != token.EQL.Precedence() {
		return false
	}
	for _, operand := range steps[0].Operands {
		if _, isScalar := f.values[max(operand.Slot, 0)].(term.Term); operand.Slot >= 0 && !isScalar {
			return false
		}
	}
	one, other := slices.Index(target.Preds, source), slices.Index(target.Preds, block)
	return !slices.ContainsFunc(phisOf(f, target), func(phi *module.Step) bool {
		return phi.Operands[one].Value != phi.Operands[other].Value
	})
}
