//go:build reqproof_proof

package controls

// expect tagged: solver-checked
// reqproof:lemma tagged func(x int) bool { return same(x) == x }
// reqproof:proptest:skip it is none of ours
func same(x int) int { return x }
