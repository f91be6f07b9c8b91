package controls

// expect doubles: solver-checked
// reqproof:lemma doubles func(n int) bool { return n < 0 || double(n) == 2*n }
func double(n int) (sum int) {
	for at := 0; at < n; at++ {
		// reqproof:invariant 0 <= at && sum == 2*at
		// reqproof:decreases n - at
		sum += 2
	}
	return sum
}

// A false invariant proves nothing, and the fault lies past the bound.
// expect false_invariant: bounded, not shown to hold after each turn
// reqproof:lemma false_invariant func(n int) bool { return skips(n) < 100 }
func skips(n int) (sum int) {
	for at := 0; at < n; at++ {
		// reqproof:invariant sum < 50
		sum++
	}
	return sum
}

// expect impossible_invariant: property_fails, n = 3
// reqproof:lemma impossible_invariant func(n uint8) bool { return upTo(n) != 3 }
func upTo(n uint8) (at uint8) {
	for at < n {
		// reqproof:invariant false
		at++
	}
	return at
}

// What a loop changes through a pointer is not as it was before.
// expect through_memory: bounded, do not rule out
// reqproof:lemma through_memory func(n int) bool { return bump(n) < 100 }
func bump(n int) int {
	counts := []int{0}
	add := func() { counts[0]++ }
	for at := 0; at < n; at++ {
		// reqproof:invariant true
		add()
	}
	return counts[0]
}

// The slice that this loop moves along is the input.
// expect through_a_slice: bounded, do not rule out
// reqproof:lemma through_a_slice func(data []byte) bool { return survives(data) }
func survives(data []byte) bool {
	if len(data) <= 20 {
		return true
	}
	before := data[15]
	wipe(data)
	return data[15] == before
}

func wipe(data []byte) {
	for rest := data; len(rest) > 0; rest = rest[1:] {
		// reqproof:invariant true
		rest[0] = 0
	}
}

// expect filters: solver-checked
// reqproof:lemma filters func(data []byte) bool { return len(digits(data)) <= len(data) }
func digits(data []byte) (kept []byte) {
	for at := range data {
		// reqproof:invariant len(kept) <= at
		if each := data[at]; '0' <= each && each <= '9' {
			kept = append(kept, each)
		}
	}
	return kept
}

// expect acting_invariant: bounded, a directive that changes a variable
// reqproof:lemma acting_invariant func(n int) bool { return acts(n) < 100 }
func acts(n int) (sum int) {
	for at := 0; at < n; at++ {
		// reqproof:invariant func() bool { sum = 0; return true }()
		sum++
	}
	return sum
}

// expect unreadable_invariant: error, undefined: missing
// reqproof:lemma unreadable_invariant func(n int) bool { return unread(n) == 0 }
func unread(n int) int {
	for n > 0 {
		// reqproof:invariant missing > 0
		n--
	}
	return 0
}

// expect long_input: property_fails, the lemma is false
// reqproof:lemma long_input func(data []byte) bool { return len(data) != 100 || data[99] != 'x' }

// expect recurses: bounded, calls itself
// reqproof:lemma recurses func(n uint8) bool { return depth(n) == int(n) }
// reqproof:decreases n
func depth(n uint8) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

// expect goes_round: unwinding_bound, no smaller
// reqproof:lemma goes_round func(n uint8) bool { return round(n) }
// reqproof:decreases n
func round(n uint8) bool { return n != 7 || round(n) }

// Each of these is false only for slices that a caller or the runtime could give.
// expect shared_inputs: bounded, share no memory
// reqproof:lemma shared_inputs func(a, b []int) bool {
//   if len(a) == 0 || len(b) == 0 { return true }
//   a[0], b[0] = 1, 2
//   return a[0] == 1
// }

// expect spare_capacity: bounded, no spare capacity
// reqproof:lemma spare_capacity func(a []int) bool {
//   one, two := append(a, 1), append(a, 2)
//   return one[len(a)] != two[len(a)]
// }

// expect appends: solver-checked
// reqproof:lemma appends func(a, b []byte) bool {
//   both := append(append([]byte{}, a...), b...)
//   return len(both) == len(a)+len(b) && (len(b) == 0 || both[len(a)] == b[0])
// }

// expect in_place: property_fails, the lemma is false
// reqproof:lemma in_place func(x byte) bool {
//   all := []byte{1, 2}
//   _ = append(all[:1], x)
//   return all[1] == 2
// }
