// Package fields reads lines such as `name=value;other=1`.
package fields

const separator = ';'

// skipBlanks gives the place of the first byte that is no blank.
//
//	reqproof:lemma skipBlanks_stays_within func(line []byte) bool {
//	  at := skipBlanks(line)
//	  return 0 <= at && at <= len(line)
//	}
//
//	reqproof:lemma skipBlanks_stops_at_no_blank func(line []byte) bool {
//	  at := skipBlanks(line)
//	  return at == len(line) || line[at] != ' '
//	}
func skipBlanks(line []byte) int {
	for at := 0; at < len(line); at++ {
		// reqproof:invariant 0 <= at && at < len(line)
		// reqproof:decreases len(line) - at
		switch line[at] {
		case ' ', '\t':
		default:
			return at
		}
	}
	return len(line)
}

// Split has no invariant, so its lemma is checked within a bound.
//
//	reqproof:lemma Split_loses_only_separators func(line []byte) bool {
//	  size := -1
//	  for _, field := range Split(line) {
//	    size += len(field) + 1
//	  }
//	  return size == len(line)
//	}
func Split(line []byte) (fields [][]byte) {
	start := 0
	for at, each := range line {
		if each == separator {
			fields, start = append(fields, line[start:at]), at+1
		}
	}
	return append(fields, line[start:])
}

// Value gives what follows the first `=`, without blanks ahead of it or quotes around it.
//
// proofhouse:no-panic
func Value(field []byte) []byte {
	for at, each := range field {
		if each == '=' {
			rest := field[at+1:]
			return unquote(rest[skipBlanks(rest):])
		}
	}
	return nil
}

func unquote(text []byte) []byte {
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return text[1 : len(text)-1]
	}
	return text
}
