// Package models has what Go's library and runtime do in assembly. It is compiled with each module, in that one's version of Go.
package models

import "unicode/utf8"

func IndexByte(bytes []byte, wanted byte) int {
	return IndexByteString(string(bytes), wanted)
}

func IndexByteString(text string, wanted byte) int {
	for at := 0; at < len(text); at++ {
		if text[at] == wanted {
			return at
		}
	}
	return -1
}

func Index(bytes, part []byte) int {
	return IndexString(string(bytes), string(part))
}

func IndexString(text, part string) int {
	for at := 0; at+len(part) <= len(text); at++ {
		if text[at:at+len(part)] == part {
			return at
		}
	}
	return -1
}

func Count(bytes []byte, wanted byte) int {
	return CountString(string(bytes), wanted)
}

func CountString(text string, wanted byte) (count int) {
	for at := 0; at < len(text); at++ {
		if text[at] == wanted {
			count++
		}
	}
	return count
}

func Compare(one, other []byte) int {
	return CompareString(string(one), string(other))
}

func CompareString(one, other string) int {
	for at := 0; at < len(one) || at < len(other); at++ {
		if at == len(one) || at < len(other) && one[at] < other[at] {
			return -1
		} else if at == len(other) || one[at] > other[at] {
			return 1
		}
	}
	return 0
}

func MakeNoZero(length int) []byte {
	return make([]byte, length)
}

func FirstRune(text string) (rune, int) {
	return utf8.DecodeRuneInString(text)
}

func StringOfRune(code int64) string {
	if int64(rune(code)) != code {
		code = utf8.RuneError
	}
	var bytes [utf8.UTFMax]byte
	return string(bytes[:utf8.EncodeRune(bytes[:], rune(code))])
}

func StringOfRunes(runes []rune) (text string) {
	for _, each := range runes {
		text += string(each)
	}
	return text
}

func RunesOfString(text string) []rune {
	runes := []rune{}
	for _, each := range text {
		runes = append(runes, each)
	}
	return runes
}
