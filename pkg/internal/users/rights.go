// Package users checks logins and permissions as the ARCUS server does, for a program that stands in front of one. It does no I/O.
//
// It is stricter in two ways: keys that begin with "arcus:" need the same rights as any other, and "stats" needs a login.
package users

import "github.com/arcus-operator/arcus-operator/pkg/internal/wire"

// Rights is a set of the classes of commands.
type Rights uint16

const (
	// member is what every user has.
	member Rights = 1 << iota
	deletes
	values
	lists
	sets
	maps
	trees
	attributes
	scans
	flushes
	admin

	// All is what anybody has while logins are not required.
	All = admin<<1 - 1
)

var byPermission = map[string]Rights{
	"kv": values | deletes, "list": lists | deletes, "set": sets | deletes, "map": maps | deletes, "btree": trees | deletes,
	"attr": attributes, "scan": scans, "flush": flushes, "admin": admin,
}

// rightsOf passes over a permission that it does not know, which a newer operator may write.
func rightsOf(permissions []string) Rights {
	rights := member
	for _, permission := range permissions {
		rights |= byPermission[permission]
	}
	return rights
}

// Cover reports whether r includes all of other.
func (r Rights) Cover(other Rights) bool { return r&other == other }

// Allow reports whether a request may run.
func (r Rights) Allow(request *wire.Request) bool { return r == All || r.Cover(neededFor(request)) }

func neededFor(request *wire.Request) Rights {
	switch verb := request.Verb; verb {
	case wire.Version, wire.Ready, wire.Quit, wire.Help, wire.SASL:
		return 0
	case wire.Gat, wire.Gats:
		return values | attributes
	case wire.Delete:
		return deletes
	case wire.Touch, wire.GetAttr, wire.SetAttr:
		return attributes
	case wire.FlushAll, wire.FlushPrefix:
		return flushes
	case wire.Scan:
		return scans
	case wire.Stats:
		return neededForStats(request.Words[1:])
	default:
		return neededForType(verb)
	}
}

func neededForType(verb wire.Verb) Rights {
	switch {
	case verb.IsForValues():
		return values
	case !verb.IsCollection():
		return admin
	case verb >= wire.TreeCreate:
		return trees
	case verb >= wire.MapCreate:
		return maps
	case verb >= wire.SetCreate:
		return sets
	}
	return lists
}

func neededForStats(arguments [][]byte) Rights {
	if len(arguments) == 0 {
		return member
	}
	switch subject := string(arguments[0]); {
	case subject == "cachedump":
		return scans
	case subject == "reset", subject == "detail" && string(arguments[len(arguments)-1]) != "dump":
		return admin
	}
	return member
}
