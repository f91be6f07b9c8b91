package solver

import (
	"slices"

	"proofhouse/term"
)

// Path has the conditions that lead to one place. They can always hold.
//
// A parser mostly compares one byte with constants. Such a condition is decided by trying all 256 values, and the others by Z3.
type Path struct {
	z3 *Z3
	// domains has the values that the conditions on one small variable leave it.
	domains map[term.Term]term.Set
	facts   []term.Term
	// tangled are the unknowns of those other conditions.
	tangled map[term.Term]bool
}

var everything = term.Set{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}

func NewPath(z3 *Z3) *Path {
	return &Path{z3: z3, domains: map[term.Term]term.Set{}, tangled: map[term.Term]bool{}}
}

func (p *Path) domain(variable term.Term) term.Set {
	if domain, isNarrowed := p.domains[variable]; isNarrowed {
		return domain
	}
	return everything
}

// Assume takes a condition that the path allows.
func (p *Path) Assume(condition term.Term) {
	if variable, truth, isSmall := condition.Truth(); isSmall {
		p.domains[variable] = p.domain(variable).Intersect(truth)
	} else if !condition.IsConstant() {
		p.facts = append(p.facts, condition)
		for _, unknown := range condition.Unknowns() {
			p.tangled[unknown] = true
		}
	}
}

func (p *Path) Allows(condition term.Term) bool {
	if condition.IsConstant() {
		return condition == term.True
	}
	if variable, truth, isSmall := condition.Truth(); isSmall {
		left := p.domain(variable).Intersect(truth)
		if left == (term.Set{}) || left == p.domain(variable) || !p.tangled[variable] {
			return left != term.Set{}
		}
	}
	return p.z3.canHold(append(p.about(condition.Unknowns()), condition))
}

// about gives all that bears on some unknowns. The rest holds whatever their values are.
func (p *Path) about(unknowns []term.Term) (facts []term.Term) {
	unknowns, isTaken := slices.Clone(unknowns), make([]bool, len(p.facts))
	for at := 0; at < len(unknowns); at++ {
		if domain, isNarrowed := p.domains[unknowns[at]]; isNarrowed {
			facts = append(facts, membership(unknowns[at], domain))
		}
		for number, fact := range p.facts {
			if isTaken[number] || !slices.Contains(fact.Unknowns(), unknowns[at]) {
				continue
			}
			isTaken[number], facts = true, append(facts, fact)
			for _, other := range fact.Unknowns() {
				if !slices.Contains(unknowns, other) {
					unknowns = append(unknowns, other)
				}
			}
		}
	}
	return facts
}

func membership(variable term.Term, domain term.Set) term.Term {
	isAmong, count := term.False, 1<<variable.Width
	for low := 0; low < count; low++ {
		high := low
		for high < count && domain.Has(high) {
			high++
		}
		if high > low {
			above := variable.Minus(term.Constant(variable.Width, uint64(low)))
			isAmong = isAmong.Or(above.AtMost(term.Constant(variable.Width, uint64(high-1-low))))
		}
		low = high
	}
	return isAmong
}

// Prefer assumes the first of some conditions that the path allows, and says whether there is one.
func (p *Path) Prefer(conditions ...term.Term) bool {
	at := slices.IndexFunc(conditions, p.Allows)
	if at >= 0 {
		p.Assume(conditions[at])
	}
	return at >= 0
}

// Fix gives values that some terms can have together. From then on, they have those.
func (p *Path) Fix(terms ...term.Term) []term.Term {
	var unknowns []term.Term
	for _, each := range terms {
		for _, unknown := range each.Unknowns() {
			if !slices.Contains(unknowns, unknown) {
				unknowns = append(unknowns, unknown)
			}
		}
	}
	if len(unknowns) == 0 {
		return terms
	}
	values, canHold := p.z3.solve(p.about(unknowns), terms)
	if !canHold {
		panic("a path that was taken cannot be")
	}
	for at, each := range terms {
		p.Assume(each.Equals(values[at]))
	}
	return values
}
