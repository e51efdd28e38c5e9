package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

const never = time.Duration(math.MaxInt64)

// Check returns the hits that break the promise, earliest first.
func Check(ops []Op) []Breach { return judge(ops, (*key).whyWrong) }

// Losses returns the answers that a key is missing although it was stored and cannot have been deleted since. The promise allows
// them, but a group that has kept an in-sync member and evicts nothing gives none.
func Losses(ops []Op) []Breach { return judge(ops, (*key).whyLost) }

func judge(ops []Op, why func(*key, Op) string) (breaches []Breach) {
	keys := index(ops)
	for _, op := range ops {
		if reason := why(keys[op.Key], op); reason != "" {
			breaches = append(breaches, Breach{op, reason})
		}
	}
	slices.SortStableFunc(breaches, func(a, b Breach) int { return cmp.Compare(a.Op.Start, b.Op.Start) })
	return breaches
}

// write is one with the time by which it has happened, if it ever does.
type write struct {
	Op
	by time.Duration
}

// key holds the writes to one.
type key struct {
	writes []*write
	stored map[Token]*write
}

func index(ops []Op) map[string]*key {
	keys := map[string]*key{}
	for _, op := range ops {
		if keys[op.Key] == nil {
			keys[op.Key] = &key{stored: map[Token]*write{}}
		}
		if op.Action == Read {
			continue
		}
		k, w := keys[op.Key], &write{op, op.End}
		if op.Outcome == Unknown {
			w.by = never
		}
		if k.writes = append(k.writes, w); op.Action == Begin || op.Action == Add {
			k.stored[op.Token] = w
		}
	}
	// What a read has seen is older than any write that begins afterwards, whether or not it was acknowledged.
	for _, op := range ops {
		for _, token := range op.Item.tokens() {
			if w := keys[op.Key].stored[token]; w != nil {
				w.by = min(w.by, op.End)
			}
		}
	}
	return keys
}

func (i Item) tokens() []Token {
	if i.Begun == 0 {
		return i.Added
	}
	return append([]Token{i.Begun}, i.Added...)
}

func (k *key) whyWrong(read Op) string {
	switch {
	case read.Action != Read || read.Outcome != Done:
		return ""
	case read.Item.Begun != 0:
		if why := k.whyNeverStored(read); why != "" {
			return why
		}
		return k.whyOld(read)
	}
	why := "no collection can have been created"
	for _, w := range k.writes {
		if w.Action == Begin && w.mayHaveHappened() && w.Start <= read.End {
			read.Item.Begun = w.Token
			if why = k.whyWrong(read); why == "" {
				break
			}
		}
	}
	return why
}

func (k *key) whyNeverStored(read Op) string {
	tokens := read.Item.tokens()
	for i, token := range tokens {
		switch w := k.stored[token]; {
		case w == nil || w.Start > read.End || (w.Action == Begin) != (i == 0):
			return fmt.Sprintf("nobody has stored %d there", token)
		case !w.mayHaveHappened():
			return fmt.Sprintf("it shows a write that was not run: %v", w.Op)
		case slices.Contains(tokens[:i], token):
			return fmt.Sprintf("it shows a write twice: %v", w.Op)
		}
	}
	return ""
}

func (k *key) whyOld(read Op) string {
	begin := k.stored[read.Item.Begun]
	oldest := begin
	for _, token := range read.Item.Added {
		added := k.stored[token]
		if added.by < begin.Start {
			return fmt.Sprintf("it shows an element of an earlier item: %v", added.Op)
		}
		if added.by < oldest.by {
			oldest = added
		}
	}
	for _, w := range k.writes {
		if w.End >= read.Start {
			continue
		}
		shown := slices.Contains(read.Item.Added, w.Token)
		switch {
		case w.clears() && oldest.by < w.Start:
			return fmt.Sprintf("it shows %v\n\tafter %v", oldest.Op, w.Op)
		case w.Outcome != Done:
		case w.Action == Remove && shown && k.stored[w.Token].by < w.Start:
			return fmt.Sprintf("it shows an element after %v", w.Op)
		case w.Action == Add && !shown && begin.by < w.Start && !k.mayUndo(w, read, Remove):
			return fmt.Sprintf("it lacks %v", w.Op)
		}
	}
	return ""
}

func (k *key) whyLost(miss Op) string {
	if miss.Outcome != Missing {
		return ""
	}
	// Whatever can have undone the newest write can have undone the others.
	var newest *write
	for _, w := range k.writes {
		if (w.Action == Begin || w.Action == Add) && w.Outcome == Done && w.End < miss.Start && (newest == nil || w.Start > newest.Start) {
			newest = w
		}
	}
	if newest == nil || k.mayUndo(newest, miss, Delete) {
		return ""
	}
	return fmt.Sprintf("the key is lost after %v", newest.Op)
}

// mayUndo reports whether a Delete, or a Remove of its element, can have come between a write and a later request.
func (k *key) mayUndo(done *write, later Op, action Action) bool {
	return slices.ContainsFunc(k.writes, func(w *write) bool {
		return w.Action == action && (action == Delete || w.Token == done.Token) && w.mayHaveHappened() && w.by >= done.Start && w.Start <= later.End
	})
}
