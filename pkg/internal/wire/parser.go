package wire

import "bytes"

const (
	// The server splits off no more words than these at once.
	maxWords = 29
	// MaxKey is the size of the longest key.
	MaxKey = 16000
)

// Parser reads the lines of requests.
type Parser struct {
	Dialect Dialect
	words   [maxWords][]byte
	request Request
}

// Parse takes a line from CutLine.
func (p *Parser) Parse(line []byte) *Request {
	r := &p.request
	*r = Request{Words: p.split(line), Reply: Status}
	// The server compares words only up to a NUL, so it could take a word for "noreply" or "delete" that is neither.
	if bytes.IndexByte(line, 0) >= 0 {
		r.Refusal = badFormat
		return r
	}
	if r.Verb, r.Refusal = p.identify(r.Words); r.Refusal != "" {
		return r
	}
	rules := &grammars[r.Verb]
	r.findKey()
	if len(r.Key) > MaxKey && r.Verb != FlushPrefix {
		if r.Refusal = badFormat; p.Dialect.countsFirst() && !r.Verb.IsCollection() {
			r.takeMode()
		}
		return r
	}
	r.Writes, r.Reply = r.Verb.has(writes), rules.reply
	if !r.takeMode() || rules.check != nil && !rules.check(r) {
		r.Refusal, r.Data = badFormat, 0
	}
	if r.Refusal != "" {
		r.Writes, r.Reply = false, Status
		return r
	}
	r.line = line[cap(line)-cap(r.Words[0]):]
	if last := r.Words[len(r.Words)-1]; r.Mode != AtOnce {
		r.line = r.line[:cap(r.line)-cap(last)+len(last)]
	}
	return r
}

func (p *Parser) split(line []byte) [][]byte {
	words := p.words[:0]
	for len(line) > 0 && len(words) < maxWords {
		end := bytes.IndexByte(line, ' ')
		if end < 0 {
			return append(words, line)
		}
		if end > 0 {
			words = append(words, line[:end])
		}
		line = line[end+1:]
	}
	return words
}

func (p *Parser) identify(words [][]byte) (verb Verb, refusal string) {
	if len(words) == 0 {
		return Unknown, p.Dialect.refuseUnknown(0)
	}
	if verb = verbsByName[string(words[0])]; verb != Unknown {
		if !verb.fits(words) || (verb == Incr || verb == Decr) && len(words) == 5 && p.Dialect.countsFirst() {
			refusal = p.Dialect.refuseCount(verb, len(words))
		}
		return verb, refusal
	}
	switch family, known := families[string(words[0])]; {
	case len(words[0]) < len("get") && !p.Dialect.countsFirst():
		return Unknown, p.Dialect.unknown
	case !known:
		return Unknown, p.Dialect.refuseUnknown(len(words))
	case len(words) < family.fewest || len(words) > family.most:
		return Unknown, p.Dialect.refuseCount(Unknown, len(words))
	case len(words[2]) > MaxKey:
		return Unknown, badFormat
	}
	var name [16]byte
	switch verb = verbsByName[string(append(append(append(name[:0], words[0]...), ' '), words[1]...))]; {
	case verb == Unknown:
		return Unknown, p.Dialect.unknownSubcommand
	case !verb.fits(words):
		return verb, badFormat
	}
	return verb, ""
}

func (v Verb) fits(words [][]byte) bool {
	return len(words) >= grammars[v].fewest && len(words) <= grammars[v].most
}

func (r *Request) findKey() {
	switch {
	case r.Verb.has(keyed) && r.Verb.IsCollection():
		r.Key = r.Words[2]
	case r.Verb.has(keyed) || r.Verb == FlushPrefix:
		r.Key = r.Words[1]
	}
}

func (r *Request) modeOf(word []byte) Mode {
	switch {
	case r.Verb.has(takesNoReply) && string(word) == "noreply":
		return NoReply
	case r.Verb.has(takesPipe) && string(word) == "pipe":
		return Piped
	}
	return AtOnce
}

// takeMode takes "noreply" or "pipe" off the words. It is false if what is left would not be a request that gets an answer.
func (r *Request) takeMode() (ok bool) {
	last := len(r.Words) - 1
	if r.Verb == Delete && last == 1 {
		return true // That word is the key.
	}
	if r.Mode = r.modeOf(r.Words[last]); r.Mode == AtOnce {
		return true
	}
	if r.Verb == FlushPrefix && string(r.Key) == "noreply" && last <= 2 {
		r.Words, r.suffix = r.Words[:2], " 0"
		return true
	}
	r.Words = r.Words[:last]
	switch {
	case r.Verb == Delete && last == 2:
		return true
	case r.modeOf(r.Words[last-1]) != AtOnce:
		return false
	case r.Verb.creates() && !r.Verb.fits(r.Words):
		r.suffix = " 0" // The server counts "noreply" as a word, and so lets the maximum count be left out.
		return true
	}
	return r.Verb.fits(r.Words)
}

func (v Verb) creates() bool {
	return v == ListCreate || v == SetCreate || v == MapCreate || v == TreeCreate
}
