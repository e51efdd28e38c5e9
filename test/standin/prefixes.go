package main

import (
	"regexp"
	"strings"
	"time"
)

const (
	noPrefix      = "<null>"
	longestPrefix = 250
	// everyPrefix stands for flush_all among the delayed flushes.
	everyPrefix = ""
)

var validPrefix = regexp.MustCompile(`^[\w+.][\w+.-]*$`)

// prefixOf takes no colon at the start of a key for the end of a prefix.
func prefixOf(key string) string {
	if i := strings.IndexByte(key[1:], ':'); i >= 0 {
		return key[:i+1]
	}
	return noPrefix
}

func hasValidPrefix(key string) bool {
	return !strings.Contains(key[1:], ":") || validPrefix.MatchString(prefixOf(key))
}

// isReserved reports whether the server takes a key for one of its own, which no scan or scrub sees.
func isReserved(key string) bool { return prefixOf(key) == "arcus" }

func flush(r *request) {
	prefix, due := everyPrefix, int64(never)
	if r.name == "flush_prefix" {
		r.next()
		if prefix = r.words[1]; len(prefix) > longestPrefix {
			r.refuse("CLIENT_ERROR too long prefix name")
		}
	}
	if len(r.args) == 1 {
		delay := r.signed(r.next(), 64)
		r.require(delay >= 0)
		due = expiryOf(int64(delay))
	}
	r.run = func() string { return either(r.store.flush(prefix, due), "OK", notFound) }
}

// flush takes the place of an earlier one of the prefix that is not yet due. It reports whether the prefix exists.
func (s *store) flush(prefix string, due int64) (found bool) {
	found = prefix == everyPrefix || prefix == noPrefix
	for i := range s.buckets {
		for key, it := range s.buckets[i] {
			if prefix == everyPrefix || prefix == prefixOf(key) {
				if found = true; due == never || s.isDead(it) {
					s.delete(key)
				}
			}
		}
	}
	if delete(s.flushes, prefix); found && due != never {
		s.flushes[prefix] = due
	}
	return found
}

// isFlushed has a delayed flush begin a second early, as the real server does, and take all that is stored until it is due.
func (s *store) isFlushed(it *item) bool {
	if len(s.flushes) == 0 {
		return false
	}
	takes := func(due int64) bool { return it.moved.Unix() < due && due-1 <= time.Now().Unix() }
	return takes(s.flushes[everyPrefix]) || takes(s.flushes[prefixOf(it.key)])
}
