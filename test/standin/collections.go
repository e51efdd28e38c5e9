package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxElementSize  = 16<<10 - 2
	elementOverhead = 32
	defaultMaxCount = 4000
	highestMaxCount = 50000
	noElement       = "NOT_FOUND_ELEMENT"
)

var kinds = map[string]struct{ name, overflowAction, readAll string }{
	"lop": {"list", "tail_trim", "get"}, "sop": {"set", "error", "get"}, "mop": {"map", "error", "get"}, "bop": {"b+tree", "smallest_trim", "gbp"},
}

// collection can be appended to and read whole, and lose a list's first element or a tree's by its key.
type collection struct {
	command, overflowAction, maxBkeyRange string
	maxCount                              int
	unreadable, trimmed                   bool
	elements                              []element
}

type element struct{ name, flag, data string }

func (s *server) executeOnCollection(command string, args []string, data []byte) string {
	if len(args) < 3 {
		return badFormat
	}
	action, key, args := args[0], args[1], args[2:]
	it := s.store.get(key)
	if action == "get" {
		s.store.countGet(command+"_get", key, it != nil)
	}
	switch {
	case action == "create" && it != nil:
		return "EXISTS"
	case action == "create" && len(args) >= 3:
		return s.create(command, key, args)
	case it == nil:
		return notFound
	case it.collection == nil || it.command != command:
		return typeMismatch
	case action == "insert":
		return s.insert(it, args[:len(args)-1], data)
	case action == "delete":
		return s.remove(it, args[0])
	case action == kinds[command].readAll:
		return readAll(it)
	}
	return badFormat
}

func (s *server) create(command, key string, args []string) string {
	maxCount, _ := strconv.Atoi(args[2])
	c := &collection{
		command: command, overflowAction: kinds[command].overflowAction, maxBkeyRange: "0", maxCount: min(cmp.Or(maxCount, defaultMaxCount), highestMaxCount),
	}
	for _, option := range args[3:] {
		if c.unreadable = option == "unreadable"; !c.unreadable {
			c.overflowAction = option
		}
	}
	return s.add(&item{key: key, flags: args[0], collection: c}, args[1], "CREATED")
}

func (s *server) insert(it *item, labels []string, data []byte) string {
	labels = append(labels, "", "")
	added, place, exists := element{data: string(data)}, len(it.elements), false
	switch it.command {
	case "sop":
		exists = slices.Contains(it.elements, added)
	case "mop":
		added.name = labels[0]
		exists = slices.ContainsFunc(it.elements, func(e element) bool { return e.name == added.name })
	case "bop":
		added.name, added.flag = labels[0], labels[1]
		place, exists = slices.BinarySearchFunc(it.elements, added, byBkey)
	}
	full := len(it.elements) == it.maxCount
	switch {
	case exists:
		return "ELEMENT_EXISTS"
	case full && it.overflowAction == "error":
		return "OVERFLOWED"
	}
	it.elements = slices.Insert(it.elements, place, added)
	if full {
		it.trimmed = it.trimmed || !strings.Contains(it.overflowAction, "silent")
		s.drop(it, 0)
	}
	s.store.grow(it, len(data)+elementOverhead)
	return "STORED"
}

func byBkey(a, b element) int {
	if strings.HasPrefix(a.name, "0x") {
		return cmp.Compare(a.name, b.name)
	}
	return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
}

func (s *server) remove(it *item, which string) string {
	i := slices.IndexFunc(it.elements, func(e element) bool {
		return it.command == "lop" && which == "0" || it.command == "bop" && e.name == which
	})
	if i < 0 {
		return noElement
	}
	s.drop(it, i)
	return "DELETED"
}

func (s *server) drop(it *item, i int) {
	s.store.grow(it, -len(it.elements[i].data)-elementOverhead)
	it.elements = slices.Delete(it.elements, i, i+1)
}

func readAll(it *item) string {
	if it.unreadable || len(it.elements) == 0 {
		return either(it.unreadable, "UNREADABLE", noElement)
	}
	var reply strings.Builder
	fmt.Fprintf(&reply, "VALUE %s %d\r\n", it.flags, len(it.elements))
	for _, e := range it.elements {
		for _, label := range []string{e.name, e.flag} {
			reply.WriteString(either(label == "", "", label+" "))
		}
		fmt.Fprintf(&reply, "%d %s\r\n", len(e.data), e.data)
	}
	return reply.String() + "END"
}
