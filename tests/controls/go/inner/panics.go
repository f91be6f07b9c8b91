package inner

type Stack struct {
	items []int
	below *Stack
}

// expect inner.Stack.Pop.no_panic: property_fails, panic: nil pointer dereference
func (s *Stack) Pop() int {
	if len(s.items) == 0 {
		return s.below.items[0]
	}
	return s.items[len(s.items)-1]
}

// expect inner.Corner.no_panic: property_fails, rows = [][]byte{[]byte(
// proofhouse:no-panic
func Corner(rows [][]byte) byte {
	if len(rows) == 0 {
		return 0
	}
	return last(rows[len(rows)-1])
}

func last(row []byte) byte { return row[len(row)-1] }

// expect inner.Share.no_panic: solver-checked, requires parts > 0
// proofhouse:no-panic
// reqproof:requires parts > 0
func Share(total, parts int) int { return total / parts }

type shape interface{ sides() int }
type square struct{}

func (square) sides() int { return 4 }

// expect inner.Sides.no_panic: property_fails, kind = 7
// proofhouse:no-panic
func Sides(kind uint8) int {
	var chosen shape
	if kind != 7 {
		chosen = square{}
	}
	return chosen.sides()
}
