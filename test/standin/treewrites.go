package main

import (
	"cmp"
	"fmt"
)

func treeInsert(r *request) {
	showsTrimmed := r.ending == "" && r.takeLast("getrim")
	key := r.bkey(r.next())
	var eflag string
	if isHex(r.peek(0)) {
		eflag = r.eflag(r.next())
	}
	r.expectElement()
	r.onInsert(func(it *item) string {
		e := element{key.bytes, eflag, r.data}
		switch at, found := it.search(key); {
		case !it.admits(key):
			return bkeyMismatch
		case found && r.name == "bop upsert":
			r.store.replaceElement(it, at, e)
			return "REPLACED"
		case found:
			return "ELEMENT_EXISTS"
		}
		refusal, pushedOut := r.store.plant(it, key, e)
		return cmp.Or(refusal, either(showsTrimmed, pushedOut, ""), "STORED")
	})
}

// eflagChange parses how an update changes the eflag, and returns nil if it does not.
func (r *request) eflagChange() func(eflag string) (string, bool) {
	if len(r.args) < 2 {
		return nil
	}
	var b bitwise
	if len(r.args) > 2 {
		b.offset, b.operator = r.eflagOffset(), r.operator()
	}
	if word := r.next(); isHex(word) {
		b.operand = r.eflag(word)
	} else {
		r.require(r.signed(word, 32) == 0)
	}
	return func(eflag string) (string, bool) {
		if b.operator == "" || b.operand == "" {
			return either(b.operator == "", b.operand, eflag), true
		}
		part, ok := b.applyTo(eflag, len(b.operand))
		if !ok {
			return "", false
		}
		return eflag[:b.offset] + part + eflag[b.offset+len(part):], true
	}
}

func treeUpdate(r *request) {
	key, changeEflag := r.bkey(r.next()), r.eflagChange()
	size, _ := parseSigned(r.peek(0), 32)
	keepsData := size == -1
	if keepsData {
		r.next()
	} else {
		r.expectElement()
	}
	r.end()
	r.onCollection(func(it *item) string {
		at, found := it.search(key)
		if refusal := it.refuses(key); refusal != "" || !found {
			return cmp.Or(refusal, noElement)
		}
		e, ok := it.elements[at], true
		if changeEflag != nil {
			e.eflag, ok = changeEflag(e.eflag)
		}
		if e.data = either(keepsData, e.data, r.data); ok {
			r.store.replaceElement(it, at, e)
		}
		return either(ok, "UPDATED", "EFLAG_MISMATCH")
	})
	if keepsData && changeEflag == nil {
		r.run = func() string { return "NOTHING_TO_UPDATE" }
	}
}

func treeDelete(r *request) {
	q := query{span: r.span(), passes: r.filter(0)}
	drop := r.takeLast("drop")
	if len(r.args) > 0 {
		q.count = r.count()
	}
	r.end()
	r.onCollection(func(it *item) string {
		if refusal := it.refuses(q.from); refusal != "" {
			return refusal
		}
		return r.store.remove(it, pageOf(q, it.matching(q.span, q.passes)), drop)
	})
}

func treeArithmetic(r *request) {
	key, delta := r.bkey(r.next()), r.unsigned(r.next(), 64)
	r.require(delta > 0)
	var initial element
	if len(r.args) > 0 {
		initial.data = fmt.Sprint(r.unsigned(r.next(), 64))
	}
	if len(r.args) > 0 {
		initial.eflag = r.eflag(r.next())
	}
	r.onCollection(func(it *item) string {
		at, found := it.search(key)
		switch {
		case !it.admits(key):
			return bkeyMismatch
		case !found && initial.data == "":
			return noElement
		case !found:
			refusal, _ := r.store.plant(it, key, initial)
			return cmp.Or(refusal, initial.data)
		}
		e := it.elements[at]
		if e.data = r.counted(e.data, delta); e.data != notNumeric {
			r.store.replaceElement(it, at, e)
		}
		return e.data
	})
}
