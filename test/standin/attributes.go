package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	noAttribute  = "ATTR_ERROR not found"
	badAttribute = "ATTR_ERROR bad value"
)

// Values have the first three attributes, collections seven and trees all.
var attributeNames = []string{"type", "flags", "expiretime", "count", "maxcount", "overflowaction", "readable", "maxbkeyrange", "minbkey", "maxbkey", "trimmed"}

func (i *item) attributes() []any {
	c := i.collection
	if c == nil {
		return []any{"kv", i.flags, i.secondsLeft()}
	}
	values := []any{kinds[c.family].name, i.flags, i.secondsLeft(), len(c.elements), c.maxCount, c.overflowAction, either(c.unreadable, "off", "on")}
	if c.family != "bop" {
		return values
	}
	first, last := "-1", "-1"
	if len(c.elements) > 0 {
		first, last = c.bkeyAt(0).String(), c.bkeyAt(len(c.elements)-1).String()
	}
	return append(values, c.maxRange.String(), first, last, either(c.trimmed, 1, 0))
}

func getAttributes(r *request) {
	if slices.ContainsFunc(r.args, func(name string) bool { return !slices.Contains(attributeNames, name) }) {
		r.refuse(noAttribute)
	}
	r.run = func() string {
		it := r.store.get(r.key)
		if it == nil {
			return notFound
		}
		values := it.attributes()
		var reply strings.Builder
		for _, name := range either(len(r.args) > 0, r.args, attributeNames[:len(values)]) {
			i := slices.Index(attributeNames, name)
			if i >= len(values) {
				return noAttribute
			}
			fmt.Fprintf(&reply, "ATTR %s=%v\r\n", name, values[i])
		}
		return reply.String() + "END"
	}
}

// change holds the attributes to set. Those that an item's type lacks are ignored.
type change struct {
	expires        *int64
	maxCount       *int
	maxRange       *bkey
	overflowAction string
	readable       bool
}

func touch(r *request) {
	seconds, ok := parseSigned(r.next(), 64)
	r.run = func() string {
		if !ok {
			return badValue
		}
		return strings.NewReplacer("OK", "TOUCHED", badAttribute, badValue).Replace(r.apply(r.key, change{expires: new(expiryOf(seconds))}))
	}
}

func setAttributes(r *request) {
	var c change
	for _, setting := range r.args {
		name, value, ok := strings.Cut(setting, "=")
		r.require(ok)
		switch name {
		case "expiretime":
			seconds, valid := parseSigned(value, 64)
			c.expires, ok = new(expiryOf(seconds)), valid
		case "maxcount":
			count, valid := parseSigned(value, 32)
			c.maxCount, ok = new(int(count)), valid
		case "maxbkeyrange":
			width, valid := parseBkey(value)
			c.maxRange, ok = new(either(width == numberBkey(0), bkey{}, width)), valid
		case "overflowaction":
			c.overflowAction, ok = value, kinds["lop"].allows(value) || kinds["bop"].allows(value)
		case "readable":
			c.readable, ok = true, value == "on"
		default:
			r.refuse(noAttribute)
		}
		if !ok {
			r.refuse(badAttribute)
		}
	}
	r.run = func() string { return r.apply(r.key, c) }
}

func (r *request) apply(key string, c change) string {
	r.store.counts["cmd_setattr"]++
	it := r.store.get(key)
	switch {
	case it == nil:
		return notFound
	case c.expires != nil && (*c.expires == sticky) != (it.expires == sticky), it.collection != nil && !it.accepts(c):
		return badAttribute
	case it.collection != nil:
		it.adopt(c)
	}
	if c.expires != nil {
		it.expires = *c.expires
	}
	return "OK"
}

func (c *collection) accepts(change change) bool {
	return (change.maxCount == nil || boundedCount(*change.maxCount) >= len(c.elements)) &&
		(change.overflowAction == "" || kinds[c.family].allows(change.overflowAction)) &&
		(change.maxRange == nil || c.family != "bop" || c.liesWithin(*change.maxRange))
}

func (c *collection) adopt(change change) {
	c.unreadable = c.unreadable && !change.readable
	if change.maxCount != nil {
		c.maxCount = boundedCount(*change.maxCount)
	}
	if change.overflowAction != "" && change.overflowAction != c.overflowAction {
		c.overflowAction, c.trimmed = change.overflowAction, false
	}
	if change.maxRange != nil && c.family == "bop" && *change.maxRange != c.maxRange {
		if c.maxRange = *change.maxRange; len(c.elements) == 0 {
			c.bkeyKind = c.maxRange.kind
		}
	}
}
