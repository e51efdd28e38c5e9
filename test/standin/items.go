package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const outOfMemory = "SERVER_ERROR out of memory"

// executeOnItems returns "" for a command that is not about items.
func (s *server) executeOnItems(command string, args []string, data []byte) string {
	s.store.Lock()
	defer s.store.Unlock()
	if len(args) == 0 {
		return ""
	}
	switch command {
	case "get", "gets":
		return s.get(args, command == "gets")
	case "scan", "stats":
		return s.list(command, args)
	case "lop", "sop", "mop", "bop":
		return s.executeOnCollection(command, args, data)
	case "delete":
		return either(s.store.delete(args[0]), "DELETED", notFound)
	case "getattr":
		return describe(s.store.get(args[0]))
	case "set", "append", "incr", "setattr", "touch":
		return s.change(command, args, data)
	}
	return ""
}

func (s *server) get(keys []string, withCAS bool) string {
	var reply strings.Builder
	for _, key := range keys {
		it := s.store.get(key)
		found := it != nil && it.collection == nil
		if s.store.countGet("get", key, found); found {
			cas := either(s.noCAS, " 0", fmt.Sprint(" ", it.cas))
			fmt.Fprintf(&reply, "VALUE %s %s %d%s\r\n%s\r\n", key, it.flags, len(it.value), either(withCAS, cas, ""), it.value)
		}
	}
	return reply.String() + "END"
}

func (s *server) change(command string, args []string, data []byte) string {
	it := s.store.get(args[0])
	switch {
	case len(args) < 2 || data == nil && (command == "set" || command == "append"):
		return badFormat
	case command == "setattr":
		return s.setAttribute(it, args[1])
	case command == "touch":
		return strings.Replace(s.setAttribute(it, "expiretime="+args[1]), "OK", "TOUCHED", 1)
	case it != nil && it.collection != nil:
		return typeMismatch
	case command == "set":
		s.store.counts["cmd_set"]++
		return s.add(&item{key: args[0], flags: args[1], value: data}, args[2], "STORED")
	case it == nil:
		return either(command == "append", "NOT_STORED", notFound)
	}
	value, reply := slices.Concat(it.value, data), "STORED"
	if command == "incr" {
		number, err := strconv.ParseUint(string(it.value), 10, 64)
		delta, _ := strconv.ParseUint(args[1], 10, 64)
		if err != nil {
			return "CLIENT_ERROR cannot increment or decrement non-numeric value"
		}
		reply = strconv.FormatUint(number+delta, 10)
		value = []byte(reply)
	}
	s.store.set(&item{key: it.key, flags: it.flags, expires: it.expires, value: value})
	return reply
}

func (s *server) add(it *item, exptime, success string) string {
	seconds, err := strconv.ParseInt(exptime, 10, 64)
	if err != nil {
		return badFormat
	}
	if it.expires = expiryOf(seconds); it.expires == sticky && s.stickyLimit == 0 {
		return outOfMemory
	}
	s.store.set(it)
	return success
}

func (s *server) setAttribute(it *item, setting string) string {
	s.store.counts["cmd_setattr"]++
	name, value, _ := strings.Cut(setting, "=")
	seconds, err := strconv.ParseInt(value, 10, 64)
	switch {
	case it == nil:
		return notFound
	case name == "expiretime" && err == nil && (seconds == sticky) == (it.expires == sticky):
		it.expires = expiryOf(seconds)
	case setting == "readable=on" && it.collection != nil:
		it.unreadable = false
	case name == "maxbkeyrange" && it.collection != nil && it.command == "bop":
		it.maxBkeyRange = value
	default:
		return "ATTR_ERROR bad value"
	}
	return "OK"
}

func describe(it *item) string {
	if it == nil {
		return notFound
	}
	attributes := []any{"type", "kv", "flags", it.flags, "expiretime", it.secondsLeft()}
	if c := it.collection; c != nil {
		attributes[1] = kinds[c.command].name
		attributes = append(attributes,
			"count", len(c.elements), "maxcount", c.maxCount, "overflowaction", c.overflowAction, "readable", either(c.unreadable, "off", "on"))
		if c.command == "bop" {
			first, last := "-1", "-1"
			if len(c.elements) > 0 {
				first, last = c.elements[0].name, c.elements[len(c.elements)-1].name
			}
			attributes = append(attributes, "maxbkeyrange", c.maxBkeyRange, "minbkey", first, "maxbkey", last, "trimmed", either(c.trimmed, "1", "0"))
		}
	}
	return lines("ATTR %v=%v\r\n", attributes)
}

// lines renders names and values that take turns.
func lines(format string, pairs []any) string {
	var reply strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&reply, format, pair...)
	}
	return reply.String() + "END"
}

func (s *server) list(command string, args []string) string {
	switch {
	case command == "scan" && len(args) == 4 && args[0] == "prefix":
		return s.store.scanPrefixes()
	case command == "scan" && len(args) == 4 && !s.tooOldToScan:
		return s.scan(args[1], args[3])
	case command == "stats" && len(args) == 4 && args[0] == "cachedump" && args[3] == "backward":
		return s.dumpColdest(args[1], args[2])
	}
	return ""
}

// scan looks at few buckets a call, so that empty pages are as normal as on the real server.
func (s *server) scan(cursor, countText string) string {
	bucket, err := strconv.Atoi(cursor)
	count, _ := strconv.Atoi(countText)
	if err != nil || bucket < 0 || count < 1 || count > 2000 {
		return "CLIENT_ERROR bad count value"
	}
	var page strings.Builder
	var found int
	for end := min(bucketCount, bucket+count); bucket < end && found < count; bucket++ {
		for _, it := range s.store.buckets[bucket] {
			if kind := "K"; !it.expired() && !isReserved(it.key) {
				if found++; it.collection != nil {
					kind = strings.ToUpper(it.command[:1])
				}
				fmt.Fprintf(&page, "%s %s %d\r\n", it.key, kind, it.secondsLeft())
			}
		}
	}
	return fmt.Sprintf("KEYS %d %d\r\n%sEND", found, bucket%bucketCount, &page)
}

// dumpColdest has a single LRU list, which the real server uses for all but large items.
func (s *server) dumpColdest(list, limit string) string {
	var dump strings.Builder
	count, _ := strconv.Atoi(limit)
	for place := s.store.order.Back(); list == "0" && place != nil && count > 0; place, count = place.Prev(), min(count, 200)-1 {
		fmt.Fprintf(&dump, "ITEM %s [acctime=0, exptime=0]\r\n", itemAt(place).key)
	}
	return dump.String() + "END [curtime=0]"
}
