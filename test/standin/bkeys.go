package main

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

const (
	// A hexadecimal bkey or an eflag has at most so many bytes.
	longestHex          = 31
	mostValuesOfAFilter = 100
)

type bkeyKind int

const (
	noBkeys bkeyKind = iota
	numberBkeys
	hexBkeys
)

// bkey holds a number as eight bytes, so that both kinds sort as strings.
type bkey struct {
	kind  bkeyKind
	bytes string
}

func numberBkey(number uint64) bkey {
	return bkey{numberBkeys, string(binary.BigEndian.AppendUint64(nil, number))}
}

func (b bkey) String() string {
	if b.kind == hexBkeys {
		return fmt.Sprintf("0x%X", b.bytes)
	}
	return b.number(len(b.bytes)).String()
}

// number reads the bkey, cut or filled with zeros to a width.
func (b bkey) number(width int) *big.Int {
	bytes := make([]byte, width)
	copy(bytes, b.bytes)
	return new(big.Int).SetBytes(bytes)
}

// spannedBy reports whether low to high is no further than this range.
func (b bkey) spannedBy(low, high bkey) bool {
	width := len(b.bytes)
	return new(big.Int).Sub(high.number(width), low.number(width)).Cmp(b.number(width)) <= 0
}

// beyond returns the first bkey that is more than this range above start, or below it for a direction of -1.
func (b bkey) beyond(start bkey, direction int64) bkey {
	width := len(b.bytes)
	n := b.number(width)
	n.Add(n, big.NewInt(1)).Mul(n, big.NewInt(direction)).Add(n, start.number(width))
	n.Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*width)))
	return bkey{b.kind, string(n.FillBytes(make([]byte, width)))}
}

func isHex(word string) bool { return strings.HasPrefix(word, "0x") }

func parseHex(word string) (string, bool) {
	bytes, err := hex.DecodeString(strings.TrimPrefix(word, "0x"))
	return string(bytes), isHex(word) && err == nil && len(bytes) > 0 && len(bytes) <= longestHex
}

func parseBkey(word string) (bkey, bool) {
	if isHex(word) {
		bytes, ok := parseHex(word)
		return bkey{hexBkeys, bytes}, ok
	}
	number, ok := parseUnsigned(word, 64)
	return numberBkey(number), ok
}

func (r *request) bkey(word string) bkey {
	key, ok := parseBkey(word)
	r.require(ok)
	return key
}

func (r *request) eflag(word string) string {
	eflag, ok := parseHex(word)
	r.require(ok)
	return eflag
}

// span is a range of bkeys, in either direction.
type span struct{ from, to bkey }

func (s span) descends() bool { return s.from.bytes > s.to.bytes }

func (r *request) span() span {
	from, to := r.bounds()
	s := span{r.bkey(from), r.bkey(to)}
	r.require(s.from.kind == s.to.kind)
	return s
}

// bitwise combines a part of an eflag with an operand. Without an operator it leaves the part alone.
type bitwise struct {
	offset            int
	operator, operand string
}

func (r *request) eflagOffset() int {
	offset := r.count()
	r.require(offset < longestHex)
	return offset
}

func (r *request) operator() string {
	operator := r.next()
	r.require(operator == "&" || operator == "|" || operator == "^")
	return operator
}

// applyTo reports false if the eflag is too short.
func (b bitwise) applyTo(eflag string, width int) (string, bool) {
	if b.offset+width > len(eflag) {
		return "", false
	}
	part := []byte(eflag[b.offset : b.offset+width])
	for i, with := range []byte(b.operand) {
		switch b.operator {
		case "&":
			part[i] &= with
		case "|":
			part[i] |= with
		default:
			part[i] ^= with
		}
	}
	return string(part), true
}

// comparisons lists the results of strings.Compare that satisfy each.
var comparisons = map[string][]int{"EQ": {0}, "NE": {-1, 1}, "LT": {-1}, "LE": {-1, 0}, "GT": {1}, "GE": {0, 1}}

type filter func(eflag string) bool

// filter parses a condition on eflags, if one comes next and so many words follow it at least.
func (r *request) filter(wordsAfter int) filter {
	if !isHex(r.peek(2)) || len(r.args) < 3+wordsAfter {
		return func(string) bool { return true }
	}
	b := bitwise{offset: r.eflagOffset()}
	if isHex(r.peek(3)) {
		b.operator, b.operand = r.operator(), r.eflag(r.next())
	}
	comparison := r.next()
	values := strings.FieldsFunc(r.next(), func(r rune) bool { return r == ',' })
	r.require(comparisons[comparison] != nil && len(values) <= either(comparison == "EQ" || comparison == "NE", mostValuesOfAFilter, 1))
	for i := range values {
		values[i] = r.eflag(values[i])
		r.require(len(values[i]) == len(values[0]) && b.offset+len(values[i]) <= longestHex && (b.operand == "" || len(b.operand) == len(values[i])))
	}
	return func(eflag string) bool {
		part, ok := b.applyTo(eflag, len(values[0]))
		if comparison == "NE" {
			return !ok || !slices.Contains(values, part)
		}
		return ok && slices.ContainsFunc(values, func(value string) bool { return slices.Contains(comparisons[comparison], strings.Compare(part, value)) })
	}
}
