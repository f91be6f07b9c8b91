package broken

// A variable that only an invariant uses does not compile.
// expect broken.uncompilable: compile_error, declared and not used
// reqproof:lemma uncompilable func(data []byte) bool { return sum(data) >= 0 }
func sum(data []byte) (all uint) {
	for at, each := range data {
		// reqproof:invariant at >= 0
		all += uint(each)
	}
	return all
}
