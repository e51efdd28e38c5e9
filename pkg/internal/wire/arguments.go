package wire

import "math"

// announce takes the word that gives the size of the request's data.
func (r *Request) announce(word []byte) bool {
	size, ok := count(word, maxAnnouncedSize)
	r.Data = size + lineBreakSize
	return ok
}

// announceKeys takes the size of a list of keys, and their number.
func (r *Request) announceKeys(sizeWord, numberWord []byte) (size, number int, ok bool) {
	size, sizeOK := count(sizeWord, math.MaxUint32-lineBreakSize)
	number, numberOK := count(numberWord, math.MaxUint32)
	if size > 0 {
		r.Data = size + lineBreakSize
	}
	return size, number, sizeOK && numberOK && (size == 0) == (number == 0)
}

func checkGet(r *Request) bool {
	if len(r.Words) == 2 {
		r.Key = r.Words[1]
	}
	return true
}

func checkMGet(r *Request) bool {
	size, _, ok := r.announceKeys(r.Words[1], r.Words[2])
	return ok && size > 0
}

func checkStore(r *Request) bool {
	return isUnsigned(r.Words[2], math.MaxUint32) && isSigned(r.Words[3], math.MaxInt64) && r.announce(r.Words[4]) &&
		(r.Verb != Cas || isUnsigned(r.Words[5], math.MaxUint64))
}

// checkArithmetic refuses the lines that would mean something else without their "noreply".
func checkArithmetic(r *Request) bool {
	return r.Mode != NoReply || len(r.Words) == 3 || len(r.Words) == 6
}

// checkTaking is for a read of elements that may also delete them.
func checkTaking(r *Request) bool {
	r.Writes = len(r.Words) > 4 && isOneOf(r.Words[len(r.Words)-1], "delete", "drop")
	return true
}

// takeCreateClause checks the words from first up to end: none, or how to make the collection if it is missing.
func (r *Request) takeCreateClause(first, end int, overflowActions ...string) bool {
	words := r.Words[first:end]
	if len(words) == 0 {
		return true
	}
	r.Create = first
	if len(words) < 2 || len(words) > 6 || string(words[0]) != "create" || !isUnsigned(words[1], math.MaxUint32) ||
		len(words) > 2 && !isSigned(words[2], math.MaxInt64) || len(words) > 3 && !isIndex(words[3]) {
		return false
	}
	options := words[min(4, len(words)):]
	if len(options) > 0 && (string(options[0]) == "error" || isOneOf(options[0], overflowActions...)) {
		options = options[1:]
	}
	return isNothingOr(options, "unreadable")
}

func isNothingOr(words [][]byte, choices ...string) bool {
	return len(words) == 0 || len(words) == 1 && isOneOf(words[0], choices...)
}

func checkListInsert(r *Request) bool {
	return isIndex(r.Words[3]) && r.announce(r.Words[4]) && r.takeCreateClause(5, len(r.Words), "head_trim", "tail_trim")
}

func checkListDelete(r *Request) bool {
	return isRange(r.Words[3], isIndex) && isNothingOr(r.Words[4:], "drop")
}

func checkSetInsert(r *Request) bool {
	return r.announce(r.Words[3]) && r.takeCreateClause(4, len(r.Words))
}

func checkSetDelete(r *Request) bool {
	return r.announce(r.Words[3]) && isNothingOr(r.Words[4:], "drop")
}

func checkSetExist(r *Request) bool { return r.announce(r.Words[3]) }

func checkMapWrite(r *Request) bool {
	if len(r.Words[3]) > maxFieldName {
		r.Refusal = "CLIENT_ERROR too long field name"
		return true
	}
	return r.announce(r.Words[4]) && (r.Verb == MapUpdate || r.takeCreateClause(5, len(r.Words)))
}

func checkMapFields(r *Request) bool {
	size, number, ok := r.announceKeys(r.Words[3], r.Words[4])
	switch {
	case !ok:
		return false
	case number > 0 && (size >= number*(maxFieldName+1) || number > size/2+1):
		r.Refusal = "CLIENT_ERROR bad value"
		return true
	case r.Verb == MapDelete:
		return len(r.Words) == 5 || string(r.Words[5]) == "drop"
	}
	r.Writes = len(r.Words) == 6
	return isNothingOr(r.Words[5:], "delete", "drop")
}

func checkTreeInsert(r *Request) bool {
	size, end := 4, len(r.Words)
	if r.Mode == AtOnce && string(r.Words[end-1]) == "getrim" {
		r.Reply = TreeElements
		end--
	}
	if looksHex(r.Words[size]) {
		size++
	}
	return size < end && isBkey(r.Words[3]) && (size == 4 || hexSize(r.Words[4]) > 0) && r.announce(r.Words[size]) &&
		r.takeCreateClause(size+1, end, "smallest_trim", "largest_trim", "smallest_silent_trim", "largest_silent_trim")
}

func checkTreeUpdate(r *Request) bool {
	rest := r.Words[4:]
	if len(rest) == 4 && isUnsigned(rest[0], maxHexBytes-1) && isOneOf(rest[1], "&", "|", "^") {
		rest = rest[2:]
	}
	if len(rest) == 2 && (hexSize(rest[0]) > 0 || isUnsigned(rest[0], 0)) {
		rest = rest[1:]
	}
	if len(rest) != 1 || !isSingle(r.Words[3]) {
		return false
	}
	size, negative, ok := magnitude(rest[0])
	return ok && negative && size == 1 || r.announce(rest[0])
}

func checkTreeDelete(r *Request) bool {
	rest, ok := skipFilter(r.Words[4:])
	if len(rest) > 0 && isUnsigned(rest[0], math.MaxUint32) {
		rest = rest[1:]
	}
	return ok && isRange(r.Words[3], isBkey) && isNothingOr(rest, "drop")
}

func checkTreeArithmetic(r *Request) bool {
	delta, ok := Unsigned(r.Words[4], math.MaxUint64)
	return ok && delta > 0 && isSingle(r.Words[3]) &&
		(len(r.Words) < 6 || isUnsigned(r.Words[5], math.MaxUint64)) && (len(r.Words) < 7 || hexSize(r.Words[6]) > 0)
}

func checkTreeMGet(r *Request) bool {
	size, _, ok := r.announceKeys(r.Words[2], r.Words[3])
	_, queryOK := r.TreesQuery()
	return ok && size > 0 && queryOK
}

// checkSASL takes "sasl mech", and "sasl auth" with or without a mechanism.
func checkSASL(r *Request) bool {
	if len(r.Words) == 2 {
		return isOneOf(r.Words[1], "mech")
	}
	size, ok := count(r.Words[len(r.Words)-1], maxLoginMessage)
	r.Data = size + lineBreakSize
	return ok && isOneOf(r.Words[1], "auth")
}
