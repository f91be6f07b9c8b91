package module

import (
	"crypto/sha256"
	"fmt"
	"go/types"
	"hash"
	"regexp"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"
)

// digest hashes what some code can reach in the module, with no line number. The image stands for the standard library.
type digest struct {
	module    *Module
	hash      hash.Hash
	functions []*ssa.Function
	isSeen    map[*ssa.Function]bool
	// types are numbered as they come, since two local ones can have one name.
	types typeutil.Map
}

func (m *Module) newDigest() *digest {
	return &digest{module: m, hash: sha256.New(), isSeen: map[*ssa.Function]bool{}}
}

func (d *digest) write(parts ...any) {
	fmt.Fprintf(d.hash, "%q\n", fmt.Sprintln(parts...))
}

func (d *digest) reach(function *ssa.Function) {
	if home := origin(function).Pkg; (home == nil || !d.module.standard[home.Pkg]) && !d.isSeen[function] {
		d.isSeen[function], d.functions = true, append(d.functions, function)
	}
}

// finish takes in all that has been reached.
func (d *digest) finish() string {
	for at := 0; at < len(d.functions); at++ {
		d.write(d.functions[at], d.module.Premises(d.functions[at]))
		d.addType(d.functions[at].Signature)
		d.addSteps(d.module.Code(d.functions[at]).Steps, true)
	}
	return fmt.Sprintf("%x", d.hash.Sum(nil))
}

var numbered = regexp.MustCompile(`\bt\d+\b|goto \d+ else \d+|jump \d+|\d+: `)

// addSteps numbers values and blocks in the order in which they come, so that a part of a function does not depend on the rest.
func (d *digest) addSteps(steps []*Step, withCallees bool) {
	numbers := map[any]int{}
	number := func(thing any) int {
		if numbers[thing] == 0 {
			numbers[thing] = len(numbers) + 1
		}
		return numbers[thing]
	}
	for _, step := range steps {
		instruction, block := step.Instruction, step.Instruction.Block()
		d.write(fmt.Sprintf("%T", instruction), numbered.ReplaceAllString(instruction.String(), ""), number(instruction), number(block))
		for _, other := range append(block.Preds[:len(block.Preds):len(block.Preds)], block.Succs...) {
			d.write(number(other))
		}
		switch instruction := instruction.(type) {
		case *ssa.Call:
			d.write(instruction.Call.Method)
		case *ssa.TypeAssert:
			d.addType(instruction.AssertedType)
		case *ssa.MakeInterface:
			if withCallees {
				d.reachMethods(instruction.X.Type())
			}
		}
		// An iterator's type is none of Go's.
		if value, is := instruction.(ssa.Value); is && !isAnIterator(value) {
			d.addType(value.Type())
		}
		for _, operand := range step.Operands {
			if variable, is := operand.Value.(*ssa.Alloc); is {
				d.write(number(variable), variable.Comment)
			} else if _, is := operand.Value.(ssa.Instruction); is {
				d.write(number(operand.Value))
			} else {
				d.addType(operand.Value.Type())
				d.addOperand(operand, withCallees)
			}
		}
	}
}

func isAnIterator(value ssa.Value) bool {
	_, is := value.(*ssa.Range)
	return is
}

func (d *digest) addOperand(operand Operand, withCallees bool) {
	d.write(operand.Value.String(), operand.Slot)
	switch value := operand.Value.(type) {
	case *ssa.Const:
		if value.Value != nil {
			d.write(value.Value.ExactString())
		}
	case *ssa.Function:
		// The library's generic functions call the methods of their type arguments.
		for _, argument := range value.TypeArgs() {
			d.addType(argument)
			d.reachMethods(argument)
		}
		if withCallees || IsLemma(value) {
			d.reach(value)
		}
	case *ssa.Global:
		d.write(d.module.Changers[value], d.module.IsFromOutside[value.Object()])
		d.reach(value.Pkg.Func("init"))
	}
}

func (d *digest) reachMethods(receiver types.Type) {
	methods := d.module.Program.MethodSets.MethodSet(receiver)
	for at := 0; at < methods.Len(); at++ {
		if method := d.module.Program.MethodValue(methods.At(at)); method != nil {
			d.reach(method)
		}
	}
}

func (d *digest) addType(t types.Type) {
	if d.write(t, d.types.At(t)); d.types.At(t) != nil {
		return
	}
	d.types.Set(t, d.types.Len())
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for at := 0; at < t.NumMethods(); at++ {
			d.write(t.Method(at))
		}
		d.addType(t.Underlying())
	case *types.Struct:
		for at := 0; at < t.NumFields(); at++ {
			d.addType(t.Field(at).Type())
		}
	case *types.Tuple:
		for at := 0; at < t.Len(); at++ {
			d.addType(t.At(at).Type())
		}
	case *types.Signature:
		d.addType(t.Params())
		d.addType(t.Results())
	case interface{ Elem() types.Type }:
		d.addType(t.Elem())
	}
}
