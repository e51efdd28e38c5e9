package main

import (
	"math"
	"strings"
)

const (
	notSupported = "NOT_SUPPORTED"
	badFormat    = "CLIENT_ERROR bad command line format"
	badValue     = "CLIENT_ERROR bad value"
	badChunk     = "CLIENT_ERROR bad data chunk"
	notNumeric   = "CLIENT_ERROR cannot increment or decrement non-numeric value"
	outOfMemory  = "SERVER_ERROR out of memory"
	notFound     = "NOT_FOUND"
	noElement    = "NOT_FOUND_ELEMENT"
	typeMismatch = "TYPE_MISMATCH"
	outOfRange   = "OUT_OF_RANGE"
	overflowed   = "OVERFLOWED"

	longestKey = 16000
	// The real server splits no line further, but for the keys of a "get".
	mostWords = 29
)

var unknownCommand = either(before116, "ERROR no matching command", "ERROR unknown command")

type traits int

const (
	writes traits = 1 << iota
	// The command may end in "noreply", or in "pipe".
	quiets
	pipes
	// No key follows the command's name.
	keyless

	plainWrite   = writes | quiets
	elementWrite = writes | quiets | pipes
)

// form gives the least and the most words of a command's line, and the function that parses those after the key.
type form struct {
	least, most int
	traits      traits
	parse       func(*request)
}

var forms = map[string]form{
	"get":          {2, math.MaxInt, keyless, get},
	"gets":         {2, math.MaxInt, keyless, get},
	"gat":          {3, math.MaxInt, writes | keyless, getAndTouch},
	"gats":         {3, math.MaxInt, writes | keyless, getAndTouch},
	"mget":         {3, 3, keyless, multiGet},
	"mgets":        {3, 3, keyless, multiGet},
	"set":          {5, 6, plainWrite, storeValue},
	"add":          {5, 6, plainWrite, storeValue},
	"replace":      {5, 6, plainWrite, storeValue},
	"append":       {5, 6, plainWrite, storeValue},
	"prepend":      {5, 6, plainWrite, storeValue},
	"cas":          {6, 7, plainWrite, storeValue},
	"incr":         {3, 7, plainWrite, countValue},
	"decr":         {3, 7, plainWrite, countValue},
	"delete":       {2, 4, plainWrite, deleteItem},
	"touch":        {3, 4, plainWrite, touch},
	"getattr":      {2, 13, 0, getAttributes},
	"setattr":      {3, 7, writes, setAttributes},
	"flush_all":    {1, 3, plainWrite | keyless, flush},
	"flush_prefix": {2, 4, plainWrite | keyless, flush},
	"scan":         {3, math.MaxInt, keyless, scan},

	"lop":        {4, 12, 0, nil},
	"lop create": {6, 9, plainWrite, create},
	"lop insert": {5, 12, elementWrite, listInsert},
	"lop delete": {4, 6, elementWrite, listDelete},
	"lop get":    {4, 5, 0, listGet},

	"sop":        {4, 11, 0, nil},
	"sop create": {6, 9, plainWrite, create},
	"sop insert": {4, 11, elementWrite, setInsert},
	"sop delete": {4, 6, elementWrite, setDelete},
	"sop exist":  {4, 5, pipes, setExist},
	"sop get":    {4, 5, 0, setGet},

	"mop":        {5, 12, 0, nil},
	"mop create": {6, 9, plainWrite, create},
	"mop insert": {5, 12, elementWrite, mapInsert},
	"mop upsert": {5, 12, elementWrite, mapInsert},
	"mop update": {5, 6, elementWrite, mapUpdate},
	"mop delete": {5, 7, elementWrite, mapDelete},
	"mop get":    {5, 6, 0, mapGet},

	"bop":          {4, 13, 0, nil},
	"bop create":   {6, 9, plainWrite, create},
	"bop insert":   {5, 13, elementWrite, treeInsert},
	"bop upsert":   {5, 13, elementWrite, treeInsert},
	"bop update":   {5, 9, elementWrite, treeUpdate},
	"bop delete":   {4, 12, elementWrite, treeDelete},
	"bop incr":     {5, 8, elementWrite, treeArithmetic},
	"bop decr":     {5, 8, elementWrite, treeArithmetic},
	"bop get":      {4, 12, 0, treeGet},
	"bop count":    {4, 9, 0, treeCount},
	"bop position": {5, 5, 0, treePosition},
	"bop pwg":      {5, 6, 0, treePosition},
	"bop gbp":      {5, 5, 0, treeGetByPosition},
	"bop mget":     {6, 13, keyless, treeMultiGet},
	"bop smget":    {6, 13, keyless, treeMergeGet},
}

func (f form) fits(words []string) bool { return len(words) >= f.least && len(words) <= f.most }

func (s *server) parse(words []string) *request {
	r := &request{server: s, words: words}
	if len(words) > 0 {
		r.name, r.args = words[0], words[1:]
	}
	f, known := forms[r.name]
	fits := f.fits(words)
	lacksInitial := (r.name == "incr" || r.name == "decr") && len(words) == 5
	switch {
	case !known, before116 && (!fits || lacksInitial || strings.HasPrefix(r.name, "gat")):
		return s.parseOther(r)
	case !fits:
		r.refuse(badFormat)
		return r
	}
	isCollection := f.parse == nil
	if isCollection {
		r.name += " " + r.next()
		if f, known = forms[r.name]; !f.fits(words) {
			r.refuse(either(known || before116 || len(words[2]) > longestKey, badFormat, unknownCommand))
			return r
		}
	}
	if r.traits = f.traits; f.traits&keyless == 0 {
		r.key = r.next()
	}
	r.require(len(r.key) <= longestKey)
	// These look at the key before they see that no reply is wanted.
	if r.refusal == "" || before116 && !isCollection && r.name != "touch" {
		r.takeEnding()
		f.parse(r)
	}
	return r
}

func (r *request) takeEnding() {
	switch {
	case r.traits&quiets != 0 && r.takeLast("noreply"):
		r.ending = "noreply"
	case r.traits&pipes != 0 && r.takeLast("pipe"):
		r.ending = "pipe"
	}
}

// parseOther takes what is not about items.
func (s *server) parseOther(r *request) *request {
	r.unlocked = true
	if r.name == "scrub" {
		r.traits = writes
	}
	r.run = func() string {
		switch reply := s.administer(r.name, r.args); {
		case reply != unknownCommand:
			return reply
		case !s.canScrub, !before116 && len(r.name) < 3:
			return "ERROR unknown command"
		case len(r.words) == 0:
			return "ERROR no arguments"
		}
		return either(len(r.words) >= mostWords, "ERROR too many arguments", unknownCommand)
	}
	return r
}

func (r *request) family() string {
	family, _, _ := strings.Cut(r.name, " ")
	return family
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
