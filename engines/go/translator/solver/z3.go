// Package solver decides what a path through the code allows.
package solver

import (
	"bufio"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"proofhouse/term"
)

// NoAnswer is the panic of a question that Z3 gives up on.
type NoAnswer struct{}

type Z3 struct {
	process *exec.Cmd
	to      *bufio.Writer
	from    *bufio.Scanner
	defined map[term.Term]bool
	answers map[string]bool
	// Effort limits each question, in Z3's own units, which do not depend on the machine's load. 0 is no limit.
	Effort int
}

func Start() *Z3 {
	// The incremental solver is quick on small questions, and the other one on hard ones.
	process := exec.Command("z3", "-in", "combined_solver.solver2_timeout=300")
	to, _ := process.StdinPipe()
	from, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		panic(err)
	}
	return &Z3{
		process: process,
		to:      bufio.NewWriter(to),
		from:    bufio.NewScanner(from),
		defined: map[term.Term]bool{},
		answers: map[string]bool{},
	}
}

func (z *Z3) Stop() {
	z.process.Process.Kill()
	z.process.Wait()
}

func (z *Z3) line() string {
	z.to.Flush()
	if !z.from.Scan() {
		panic("Z3 has ended")
	}
	return z.from.Text()
}

func (z *Z3) canHold(facts []term.Term) bool {
	var key strings.Builder
	for _, fact := range facts {
		key.WriteString(fact.String())
	}
	answer, isKnown := z.answers[key.String()]
	if !isKnown {
		_, answer = z.solve(facts, nil)
		z.answers[key.String()] = answer
	}
	return answer
}

// solve gives values of the wanted terms with which the facts hold, if there are any.
func (z *Z3) solve(facts, wanted []term.Term) (values []term.Term, canHold bool) {
	for _, each := range append(facts[:len(facts):len(facts)], wanted...) {
		each.Define(z.to, z.defined)
	}
	z.to.WriteString("(push)")
	defer z.to.WriteString("(pop)\n")
	for _, fact := range facts {
		fmt.Fprintf(z.to, "(assert (= %v #b1))", fact)
	}
	fmt.Fprintf(z.to, "(set-option :rlimit %d)(check-sat)(set-option :rlimit 0)\n", z.Effort)
	switch answer := z.line(); answer {
	case "sat":
	case "unsat":
		return nil, false
	case "unknown":
		panic(NoAnswer{})
	default:
		panic("Z3 says " + answer)
	}
	for _, each := range wanted {
		fmt.Fprintf(z.to, "(eval (bv2int %v) :completion true)\n", each)
		bits, err := strconv.ParseUint(z.line(), 10, 64)
		if err != nil {
			panic(err)
		}
		values = append(values, term.Constant(each.Width, bits))
	}
	return values, true
}
