package module

import (
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Code is a function's SSA form, with its instructions numbered and its loops found.
type Code struct {
	Function *ssa.Function
	Blocks   []Block
	Steps    []*Step
	// Slots is how many values a call has: the parameters, the free variables, and then one for each step.
	Slots int
	IsOwn bool
}

type Block struct {
	Steps []*Step
	// IsDirective says that it evaluates a directive, and is none of the real code.
	IsDirective bool
	// Loop is set for a block that is jumped back to.
	Loop *Loop
}

type Step struct {
	Instruction  ssa.Instruction
	Code         *Code
	Number, Slot int
	Line         int
	Operands     []Operand
}

// Operand has the slot -1 if it is a constant, a function or a package variable.
type Operand struct {
	Value ssa.Value
	Slot  int
}

type Loop struct {
	// Ends are the blocks that jump back.
	Ends []*ssa.BasicBlock
	Body map[*ssa.BasicBlock]bool
	// Marker is the call that opens its invariants, if it has any.
	Marker *Step
	First  *Step
}

// MarkerOf gives the name of the marker that a value is a call of, if any.
func MarkerOf(value any) string {
	if call, is := value.(*ssa.Call); is {
		if callee := call.Call.StaticCallee(); callee != nil && strings.HasPrefix(callee.Name(), Mark) && !IsLemma(callee) {
			return callee.Name()
		}
	}
	return ""
}

func (m *Module) Code(function *ssa.Function) *Code {
	if known := m.codes[function]; known != nil {
		return known
	}
	if home := origin(function).Pkg; home != nil {
		home.Build()
	}
	code := &Code{Function: function, Blocks: make([]Block, len(function.Blocks)), IsOwn: m.IsOwn(function)}
	slots := map[ssa.Value]int{}
	for at, parameter := range function.Params {
		slots[parameter] = at
	}
	for at, variable := range function.FreeVars {
		slots[variable] = len(function.Params) + at
	}
	code.Slots = len(slots)
	lastLines := map[*ssa.BasicBlock]int{nil: m.Program.Fset.Position(function.Pos()).Line}
	for _, block := range function.DomPreorder() {
		line, own := lastLines[block.Idom()], &code.Blocks[block.Index]
		if above := block.Idom(); above != nil {
			test, isATest := above.Instrs[len(above.Instrs)-1].(*ssa.If)
			own.IsDirective = code.Blocks[above.Index].IsDirective || isATest && MarkerOf(test.Cond) != "" && above.Succs[0] == block
		}
		for _, instruction := range block.Instrs {
			if _, isPhi := instruction.(*ssa.Phi); !isPhi && instruction.Pos() != token.NoPos {
				line = m.Program.Fset.Position(instruction.Pos()).Line
			}
			if _, isOnlyAPlace := instruction.(*ssa.DebugRef); isOnlyAPlace {
				continue
			}
			step := &Step{Instruction: instruction, Code: code, Number: len(code.Steps), Slot: code.Slots, Line: line}
			if value, is := instruction.(ssa.Value); is {
				slots[value] = step.Slot
			}
			code.Steps, own.Steps, code.Slots = append(code.Steps, step), append(own.Steps, step), code.Slots+1
		}
		lastLines[block] = line
	}
	for _, step := range code.Steps {
		for _, operand := range step.Instruction.Operands(nil) {
			slot, isLocal := slots[*operand]
			if !isLocal {
				slot = -1
			}
			if *operand != nil {
				step.Operands = append(step.Operands, Operand{*operand, slot})
			}
		}
	}
	code.findLoops()
	m.codes[function] = code
	return code
}

// IsBranch says whether a step is a test of the real code.
func (s *Step) IsBranch() bool {
	test, is := s.Instruction.(*ssa.If)
	return is && MarkerOf(test.Cond) == "" && !s.Code.Blocks[test.Block().Index].IsDirective
}

func (c *Code) findLoops() {
	isOpen := map[*ssa.BasicBlock]bool{}
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		isOpen[block] = true
		for _, next := range block.Succs {
			if open, isSeen := isOpen[next]; !isSeen {
				visit(next)
			} else if open {
				c.addJumpBack(block, next)
			}
		}
		isOpen[block] = false
	}
	if len(c.Blocks) > 0 {
		visit(c.Function.Blocks[0])
	}
	for _, step := range c.Steps {
		if MarkerOf(step.Instruction) == MarkLoop {
			c.placeMarker(step)
		}
	}
}

func (c *Code) addJumpBack(end, head *ssa.BasicBlock) {
	own := &c.Blocks[head.Index]
	if own.Loop == nil {
		own.Loop = &Loop{Body: map[*ssa.BasicBlock]bool{head: true}, First: own.Steps[len(own.Steps)-1]}
	}
	own.Loop.Ends = append(own.Loop.Ends, end)
	for left := []*ssa.BasicBlock{end}; len(left) > 0; left = left[1:] {
		if !own.Loop.Body[left[0]] {
			own.Loop.Body[left[0]], left = true, append(left, left[0].Preds...)
		}
	}
}

// placeMarker gives it to the innermost loop around it, if that is entered only at its head and each turn passes the marker.
func (c *Code) placeMarker(marker *Step) {
	block := marker.Instruction.Block()
	for head := block; head != nil; head = head.Idom() {
		if loop := c.Blocks[head.Index].Loop; loop != nil && loop.Body[block] {
			goesAround := func(end *ssa.BasicBlock) bool { return !block.Dominates(end) }
			if loop.Marker == nil && !slices.ContainsFunc(loop.Ends, goesAround) {
				loop.Marker = marker
			}
			return
		}
	}
}

// IsARange says whether it is over a slice, a string or an integer, and so ends.
func (l *Loop) IsARange() bool {
	return strings.HasPrefix(l.First.Instruction.Block().Comment, "range")
}
