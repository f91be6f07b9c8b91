package controls

import (
	_ "embed"
	. "unicode/utf8"
)

// expect Initial.no_panic: property_fails, index out of range
// proofhouse:no-panic
func Initial(kind uint8) byte {
	var names [24]string
	for at := range names {
		if at != 22 {
			names[at] = "name"
		}
	}
	return names[kind%24][0]
}

// expect Fit.no_panic: property_fails, slice bounds out of range
// proofhouse:no-panic
func Fit(data []byte) {
	var buffer [8192]byte
	copy(buffer[:len(data)], data)
}

// expect half_built: error, a package variable that is made with
// reqproof:lemma half_built func() bool { return sizes[1] == 0 }
var sizes [4]int
var _ = build(&sizes)

func build(into *[4]int) map[int]int {
	index := map[int]int{}
	into[1] = 100
	return index
}

// expect embedded: error, the linker fills in
// reqproof:lemma embedded func() bool { return len(source) == 0 }
//
//go:embed go.mod
var source string

// expect configured: error, which Configure changes
// reqproof:lemma configured func() bool { return settings.size == 1 }
type options struct{ size int }

var settings = options{1}

func (o *options) set(size int) { o.size = size }
func Configure(size int)        { settings.set(size) }

// expect filled: solver-checked
// reqproof:lemma filled func() bool { return cubes[2] == 8 }
var cubes [3]int

func init() { fill() }
func fill() { cubes[2] = 8 }

// expect is_no_default: bounded, share no memory
// reqproof:lemma is_no_default func(given *options) bool { return given != standard }
// expect keeps_the_default: bounded, share no memory
// reqproof:lemma keeps_the_default func(given *options) bool { reset(given); return standard.size == 1 }
var standard = &options{1}

func reset(given *options) {
	if given != nil {
		given.size = 0
	}
}

// expect earlier_turn: bounded, no spare capacity
// reqproof:lemma earlier_turn func(data []byte) bool { return len(data) == 0 || keeps(data) }
func keeps(data []byte) bool {
	first := data[0]
	for turn := 0; turn < 3; turn++ {
		// reqproof:invariant 0 <= turn
		if turn == 0 {
			append(data, 0)[0]++
		}
	}
	return data[0] == first
}

// expect dead_call: vacuous
// reqproof:lemma dead_call func(x int) bool { if x < 0 { return half(x) == 42 }; return half(x) <= x }
// reqproof:requires x >= 0
func half(x int) int { return x / 2 }

// expect nested: solver-checked
// reqproof:lemma nested func(n int) bool {
//   for at := 0; at < n; at++ {
//     // reqproof:invariant 0 <= at
//     if !grid(at) { return false }
//   }
//   return true
// }
func grid(size int) bool {
	// reqproof:invariant 0 <= row
rows:
	for row := 0; row < size; row++ {
		// reqproof:invariant 0 <= column && column < size
		for column := 0; column < size; column++ {
			if column < 0 || row < 0 {
				return false
			} else if column == row {
				continue rows
			}
		}
	}
	return true
}

// expect dotted: property_fails, the lemma is false
// reqproof:lemma dotted func(code rune) bool { return RuneLen(code) > 0 }
var _ = RuneLen
