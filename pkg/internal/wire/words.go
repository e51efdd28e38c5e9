package wire

import (
	"bytes"
	"math"
	"slices"
)

const (
	maxHexBytes      = 31
	maxFilterValues  = 100
	maxFieldName     = 250
	maxLoginMessage  = 1024
	lineBreakSize    = 2
	maxAnnouncedSize = math.MaxInt32 - lineBreakSize
)

// magnitude reads a number as C's strtol does, which lets white space follow it.
func magnitude(word []byte) (value uint64, negative, ok bool) {
	if len(word) > 0 && (word[0] == '-' || word[0] == '+') {
		negative, word = word[0] == '-', word[1:]
	}
	for i, char := range word {
		if char < '0' || char > '9' {
			return value, negative, i > 0 && char >= '\t' && char <= '\r'
		}
		digit := uint64(char - '0')
		if value > (math.MaxUint64-digit)/10 {
			return 0, false, false
		}
		value = value*10 + digit
	}
	return value, negative, len(word) > 0
}

// Unsigned reads a number from 0 to most as the server does.
func Unsigned(word []byte, most uint64) (uint64, bool) {
	value, negative, ok := magnitude(word)
	return value, ok && value <= most && (!negative || value == 0)
}

// count is Unsigned for sizes and counts, of which none has more than 32 bits.
func count(word []byte, most uint32) (int, bool) {
	value, ok := Unsigned(word, uint64(most))
	return int(value & math.MaxUint32), ok
}

func isUnsigned(word []byte, most uint64) bool {
	_, ok := Unsigned(word, most)
	return ok
}

func isSigned(word []byte, most uint64) bool {
	value, negative, ok := magnitude(word)
	return ok && (value <= most || negative && value == most+1)
}

func isOneOf(word []byte, choices ...string) bool {
	return slices.Contains(choices, string(word))
}

func looksHex(word []byte) bool { return bytes.HasPrefix(word, []byte("0x")) }

// hexSize returns how many bytes a word such as 0x01FF stands for, or 0.
func hexSize(word []byte) int {
	if !looksHex(word) || len(word)%2 != 0 || len(word) > 2+2*maxHexBytes || len(bytes.TrimLeft(word[2:], "0123456789abcdefABCDEF")) > 0 {
		return 0
	}
	return len(word)/2 - 1
}

func isBkey(word []byte) bool { return hexSize(word) > 0 || isUnsigned(word, math.MaxUint64) }

func isRange(word []byte, isEnd func([]byte) bool) bool {
	from, to, both := bytes.Cut(word, []byte(".."))
	return isEnd(from) && (!both || isEnd(to) && looksHex(from) == looksHex(to))
}

func isIndex(word []byte) bool { return isSigned(word, math.MaxInt32) }

// isSingle is for a place where the server reads a range, and then refuses it.
func isSingle(word []byte) bool { return isBkey(word) && !bytes.Contains(word, []byte("..")) }

// skipFilter returns the words behind the filter on element flags with which they may begin.
func skipFilter(words [][]byte) (rest [][]byte, ok bool) {
	if len(words) < 3 || !looksHex(words[2]) {
		return words, true
	}
	offset, ok := count(words[0], maxHexBytes-1)
	words = words[1:]
	var size int
	if len(words) >= 4 && looksHex(words[3]) {
		size = hexSize(words[1])
		ok, words = ok && size > 0 && isOneOf(words[0], "&", "|", "^"), words[2:]
	}
	values := [][]byte{words[1]}
	if isOneOf(words[0], "EQ", "NE") {
		values = bytes.FieldsFunc(words[1], func(char rune) bool { return char == ',' })
	} else if !isOneOf(words[0], "LT", "LE", "GT", "GE") {
		return nil, false
	}
	if size == 0 {
		size = hexSize(values[0])
	}
	differs := func(value []byte) bool { return hexSize(value) != size }
	return words[2:], ok && size > 0 && offset+size <= maxHexBytes && len(values) <= maxFilterValues && !slices.ContainsFunc(values, differs)
}
