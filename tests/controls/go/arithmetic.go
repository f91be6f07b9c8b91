// Package controls has claims with known verdicts. Each `expect` gives a statement's status or reason, and words that its result has.
package controls

import (
	"bytes"
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"
)

// expect wraps: property_fails, x = 9223372036854775807
// reqproof:lemma wraps func(x int) bool { return x+1 > x }

// expect absolute: property_fails, x = -128
// reqproof:lemma absolute func(x int8) bool { return abs(x) >= 0 }
func abs[T int8 | int](x T) T {
	if x < 0 {
		return -x
	}
	return x
}

// expect shifts: solver-checked
// reqproof:lemma shifts func(x int16, n uint64) bool { return n < 16 || x<<n == 0 && x>>n == x>>15 }

// expect counts_bits: solver-checked
// reqproof:lemma counts_bits func(x uint8) bool { return bits.OnesCount8(x)+bits.OnesCount8(^x) == 8 }
var _ = bits.Len

// expect divides: property_fails, panic: integer divide by zero
// reqproof:lemma divides func(a, b uint8) bool { return a/b <= a }

// expect contradiction: vacuous, no input meets the premises
// reqproof:lemma contradiction func(x int) bool { return never(x) }
// reqproof:requires x > 0 && x < 0
func never(x int) bool { return false }

// expect dead_conclusion: vacuous, no input gets to this part
// reqproof:lemma dead_conclusion func(x uint8) bool { return !(x > 9 && x < 3) || abs(int(x)) < 0 }

// A premise chooses only the lemma's own calls.
// expect inner_premise: property_fails, the lemma is false
// reqproof:lemma inner_premise func(x int) bool { return outer(x) }
func outer(x int) bool { return never(x) }

// expect unknown_name: error, undefined: nowhere
// reqproof:lemma unknown_name func(x int) bool { return nowhere(x) }

// expect unclosed: error, cannot be read
// reqproof:lemma unclosed func(x int) bool { return true

// expect not_a_bool: error, one bool
// reqproof:lemma not_a_bool func(x int) int { return x }

// expect uses_a_map: error, a map is not covered
// reqproof:lemma uses_a_map func(x int) bool { return lookUp(x) == 0 }
func lookUp(x int) int { return map[int]int{}[x] }

// expect uses_a_float: error, floating-point
// reqproof:lemma uses_a_float func(x int) bool { return float64(x) != 0.5 }

// expect counted: error, which count changes
// reqproof:lemma counted func() bool { return calls == 0 }
var calls int

func count() { calls++ }

// expect table: solver-checked, with squares as initialised
// reqproof:lemma table func(x uint8) bool { return squares[x%8] == int(x%8)*int(x%8) }
var squares [8]int

func init() {
	for at := range squares {
		squares[at] = at * at
	}
}

// expect library: bounded, inputs of up to 4 elements
// reqproof:lemma library func(text []byte) bool {
//   at := bytes.IndexByte(text, 'x')
//   return (at >= 0) == strings.Contains(string(text), "x") && (at < 0 || text[at] == 'x')
// }

// expect parses: property_fails, text = "-
// reqproof:lemma parses func(text string) bool { number, _ := strconv.Atoi(text); return number >= 0 }

// expect wrapped_error: solver-checked
// reqproof:lemma wrapped_error func(x int) bool { return (check(x) == errOdd) == (x&1 == 1) }
var errOdd = errors.New("odd")

func check(x int) error {
	if x%2 != 0 {
		return errOdd
	}
	return nil
}

// expect runes: property_fails, the lemma is false
// reqproof:lemma runes func(text string) bool { return len([]rune(text)) == len(text) }

// expect viewed: solver-checked
// reqproof:lemma viewed func(text []byte) bool { return len(text) == 0 || view(text)[0] == text[0] }
func view(text []byte) string { return *(*string)(unsafe.Pointer(&text)) }

var _, _, _ = bytes.Equal, strconv.Itoa, strings.Cut
