package main

import (
	"strings"
)

const unauthorized = "CLIENT_ERROR unauthorized"

type rights int

const (
	mayDelete rights = 1 << iota
	mayUseValues
	mayUseLists
	mayUseSets
	mayUseMaps
	mayUseTrees
	mayScan
	mayFlush
	mayUseAttributes
	mayAdminister
	logsAll

	allRights = logsAll - 1
)

var permissions = map[string]rights{
	"kv": mayUseValues | mayDelete, "list": mayUseLists | mayDelete, "set": mayUseSets | mayDelete,
	"map": mayUseMaps | mayDelete, "btree": mayUseTrees | mayDelete,
	"scan": mayScan, "flush": mayFlush, "attr": mayUseAttributes, "admin": mayAdminister, "logall": logsAll,
}

func parseRights(list string) (all rights) {
	for name := range strings.SplitSeq(list, ",") {
		all |= permissions[name]
	}
	return all
}

// neededBy returns no rights for a line that is open to all, or that is refused before anyone asks who sent it.
// It returns a key only if the command names just one.
func (s *server) neededBy(words []string) (needed rights, key string) {
	if f, known := forms[words[0]]; known && !f.fits(words) {
		return 0, ""
	}
	switch words[0] {
	case "get", "gets":
		return mayUseValues, either(len(words) == 2, words[1], "")
	case "gat", "gats":
		_, valid := parseSigned(words[1], 64)
		return either(valid, mayUseValues|mayUseAttributes, 0), either(len(words) == 3, words[2], "")
	case "mget", "mgets":
		return mayUseValues, ""
	case "set", "add", "replace", "append", "prepend", "cas", "incr", "decr":
		return forKey(mayUseValues, words[1])
	case "delete":
		return forKey(mayDelete, words[1])
	case "touch", "getattr", "setattr":
		return forKey(mayUseAttributes, words[1])
	case "lop", "sop", "mop", "bop":
		return forKey(map[string]rights{"lop": mayUseLists, "sop": mayUseSets, "mop": mayUseMaps, "bop": mayUseTrees}[words[0]], words[2])
	case "flush_all", "flush_prefix":
		return mayFlush, ""
	case "scan":
		return mayScan, ""
	}
	return either(s.isForAdministrators(words), mayAdminister, 0), ""
}

func forKey(needed rights, key string) (rights, string) {
	return either(len(key) <= longestKey, needed, 0), key
}

func (s *server) isForAdministrators(words []string) bool {
	switch words[0] {
	case "config", "zkensemble":
		return len(words) == 2 || len(words) == 3
	case "dump":
		return len(words) >= 2 && len(words) <= 5
	case "cmdlog", "lqdetect":
		return len(words) == 2 || len(words) == 3
	case "shutdown":
		return len(words) <= 2
	case "scrub":
		return s.canScrub && (len(words) == 1 || len(words) == 2 && words[1] == "stale")
	}
	return words[0] == "replication" && enterprise
}

// isAuthorized lets anyone use the keys that start with "arcus:", as the real server's heartbeat does not log in.
func (c *client) isAuthorized(words []string) bool {
	if !c.users.required() || len(words) == 0 {
		return true
	}
	needed, key := c.neededBy(words)
	allowed := c.rights&needed == needed || strings.HasPrefix(key, "arcus:")
	if !allowed || needed != 0 && c.rights&logsAll != 0 {
		if len(words) == 1 && words[0] == "scrub" {
			exit(exitAborted, "the real server fails an assertion when it logs this line")
		}
		c.inform(c.event(`cmd="` + strings.Join(words, " ") + `" ` + either(allowed, "authorized", "unauthorized")))
	}
	return allowed
}
