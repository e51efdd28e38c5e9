package main

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// request is a command's line, parsed from left to right. The first fault decides the refusal, so parsers need not stop at one.
type request struct {
	*server
	words             []string
	name, key, ending string
	traits            traits
	// args holds the words that are yet to be parsed.
	args    []string
	refusal string
	// size counts the data that follows the line, with its CRLF. Data is without.
	size int
	data string
	// dataRefused makes run answer before the data comes, which is then skipped.
	dataRefused bool
	// anyEnding takes any two bytes for the data's CRLF.
	anyEnding bool
	// run holds the store's lock, unless unlocked is set.
	run      func() string
	unlocked bool
}

func (r *request) perform() string {
	if !r.unlocked {
		r.store.Lock()
		defer r.store.Unlock()
	}
	return r.run()
}

// readData reports whether the data ended as it must.
func (r *request) readData(in io.Reader) (whole bool, err error) {
	if r.size == 0 {
		return true, nil
	}
	data := make([]byte, r.size)
	_, err = io.ReadFull(in, data)
	r.data = string(data[:r.size-len(crlf)])
	return r.anyEnding || string(data[len(r.data):]) == crlf, err
}

func (r *request) refuse(reply string) { r.refusal = cmp.Or(r.refusal, reply) }

func (r *request) require(condition bool) {
	if !condition {
		r.refuse(badFormat)
	}
}

func (r *request) end() { r.require(len(r.args) == 0) }

func (r *request) peek(i int) string {
	if i < len(r.args) {
		return r.args[i]
	}
	return ""
}

func (r *request) next() string {
	word := r.peek(0)
	r.args = r.args[min(1, len(r.args)):]
	return word
}

func (r *request) take(word string) bool { return r.peek(0) == word && r.next() != "" }

func (r *request) takeLast(word string) bool {
	found := len(r.args) > 0 && r.args[len(r.args)-1] == word
	if found {
		r.args = r.args[:len(r.args)-1]
	}
	return found
}

const whitespace = " \t\n\v\f\r"

// numberIn cuts a number out as C does: whitespace may come before it and ends it, and is 0 if no digit follows.
func numberIn(text string) string {
	rest := strings.TrimLeft(text, whitespace)
	sign := either(strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "+"), 1, 0)
	after := strings.TrimLeft(rest[sign:], "0123456789")
	switch {
	case len(after) == len(rest)-sign:
		return either(rest != text, "0", "")
	case after != "" && !strings.Contains(whitespace, after[:1]):
		return ""
	}
	return rest[:len(rest)-len(after)]
}

func parseSigned(text string, bits int) (int64, bool) {
	number, err := strconv.ParseInt(numberIn(text), 10, bits)
	return number, err == nil
}

func parseUnsigned(text string, bits int) (uint64, bool) {
	text = numberIn(text)
	number, err := strconv.ParseUint(strings.TrimLeft(text, "+-"), 10, bits)
	return number, err == nil && (number == 0 || text[0] != '-')
}

func (r *request) signed(word string, bits int) int {
	number, ok := parseSigned(word, bits)
	r.require(ok)
	return int(number)
}

func (r *request) unsigned(word string, bits int) uint64 {
	number, ok := parseUnsigned(word, bits)
	r.require(ok)
	return number
}

func (r *request) count() int { return int(r.unsigned(r.next(), 32)) }

func (r *request) expiry() int64 { return expiryOf(int64(r.signed(r.next(), 64))) }

// bounds splits "FROM..TO". A single bound is both.
func (r *request) bounds() (from, to string) {
	from, to, isRange := strings.Cut(r.next(), "..")
	return from, either(isRange, to, from)
}

func (r *request) expectData() {
	size := r.signed(r.next(), 32)
	r.require(size >= 0 && size <= math.MaxInt32-len(crlf))
	r.size = size + len(crlf)
}

// nameList describes data that lists keys or fields.
type nameList struct{ bytes, count, longest int }

func (r *request) expectNames(longest int) nameList {
	list := nameList{r.count(), r.count(), longest}
	r.require(list.bytes <= math.MaxUint32-len(crlf) && (list.bytes == 0) == (list.count == 0))
	r.size = either(list.bytes > 0, list.bytes+len(crlf), 0)
	return list
}

func (r *request) limitNames(list nameList, most int) {
	if list.count > min(most, list.bytes/2+1) || list.count > 0 && list.bytes >= list.count*(list.longest+1) {
		r.refuse(badValue)
	}
}

// split returns nil unless the data holds the promised names.
func (l nameList) split(data string, commasToo bool) []string {
	names := strings.Split(data, " ")
	if len(names) == 1 && l.count > 1 && commasToo {
		names = strings.Split(data, ",")
	}
	if len(names) != l.count || slices.ContainsFunc(names, func(name string) bool { return name == "" || len(name) > l.longest }) {
		return nil
	}
	return names
}
