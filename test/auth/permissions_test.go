//go:build integration

package auth

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// samples holds requests for each command of the manual's table. None of them disturbs a server.
var samples = map[string][]string{
	"get": {"get k", "get k arcus:x", "get arcus:x k"}, "gets": {"gets k"}, "mget": {"mget 1 1\r\nk"}, "mgets": {"mgets 1 1\r\nk"},
	"set": {"set k 0 0 1\r\n1"}, "add": {"add k 0 0 1\r\n1"}, "replace": {"replace k 0 0 1\r\n1"}, "append": {"append k 0 0 1\r\n1"},
	"prepend": {"prepend k 0 0 1\r\n1"}, "cas": {"cas k 0 0 1 1\r\n1"}, "incr": {"incr k 1"}, "decr": {"decr k 1"},
	"lop": {"lop create l 0 0 9", "lop insert l 0 1\r\nx", "lop get l 0", "lop delete l 0"},
	"sop": {"sop create s 0 0 9", "sop insert s 1\r\nx", "sop exist s 1\r\nx", "sop get s 0", "sop delete s 1\r\nx"},
	"mop": {"mop create m 0 0 9", "mop insert m f 1\r\nx", "mop upsert m f 1\r\nx", "mop update m f 1\r\nx", "mop get m 0 0", "mop delete m 0 0"},
	"bop": {
		"bop create b 0 0 9", "bop insert b 1 1\r\n1", "bop upsert b 1 1\r\n1", "bop update b 1 1\r\n1", "bop incr b 1 1", "bop decr b 1 1",
		"bop get b 1", "bop count b 0..9", "bop position b 1 asc", "bop pwg b 1 asc", "bop gbp b asc 0", "bop mget 1 1 0..9 1\r\nb",
		"bop smget 1 1 0..9 1 unique\r\nb", "bop delete b 1",
	},
	"delete": {"delete k", "delete l"}, "touch": {"touch k 9"}, "getattr": {"getattr k"}, "setattr": {"setattr k expiretime=9"},
	"gat": {"gat 9 k"}, "gats": {"gats 9 k"}, "scan": {"scan key 0"}, "flush_all": {"flush_all"}, "flush_prefix": {"flush_prefix p"},
	"config": {"config memlimit"}, "shutdown": {"shutdown never"}, "zkensemble": {"zkensemble get"}, "dump": {"dump stop"},
	"cmdlog": {"cmdlog stats"}, "lqdetect": {"lqdetect stats"},
	"stats": {"stats", "stats settings", "stats detail dump"}, "stats cachedump": {"stats cachedump 1 1"}, "stats reset": {"stats reset"},
	"stats detail on": {"stats detail on"}, "reload auth": {"reload auth"},
	"get arcus:x": {"get arcus:x"}, "set arcus:x": {"set arcus:x 0 0 1\r\n1"}, "version": {"version"}, "ready": {"ready"},
}

var quoted = regexp.MustCompile("`([^`]*[^`:])`")

func quotedIn(cell string) (words []string) {
	for _, match := range quoted.FindAllStringSubmatch(cell, -1) {
		words = append(words, match[1])
	}
	return words
}

// manualTable returns what the manual says that each command needs in a kind of cache.
func manualTable(t *testing.T, k kind) map[string]string {
	page, err := os.ReadFile("../../docs/authentication.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Permissions\n")
	section, _, _ = strings.Cut(section, "\n## ")
	needs := map[string]string{}
	for line := range strings.Lines(section) {
		if cells := strings.Split(line, " | "); strings.HasPrefix(line, "| `") {
			for _, command := range quotedIn(cells[0]) {
				if needs[command] = cells[1]; k.replicated {
					needs[command] = strings.TrimSuffix(cells[2], " |\n")
				}
			}
		}
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(samples)), slices.Collect(maps.Keys(needs)))
	return needs
}

// suffices takes no permissions for a stranger.
func suffices(permissions []string, need string) bool {
	switch need {
	case "no login":
		return true
	case "any user":
		return len(permissions) > 0
	case "any item type":
		return slices.ContainsFunc(permissions, func(permission string) bool { return slices.Contains(allPermissions[:5], permission) })
	}
	return !slices.ContainsFunc(quotedIn(need), func(permission string) bool { return !slices.Contains(permissions, permission) })
}

// addUsersOfEachPermission returns their permissions by name. The name "" is the stranger's.
func (c *cache) addUsersOfEachPermission() map[string][]string {
	users := map[string][]string{"kv-attr": {"kv", "attr"}, "items": allPermissions[:5]}
	for _, permission := range allPermissions {
		users[permission] = []string{permission}
	}
	for name, permissions := range users {
		c.addUser(name, permissions...)
	}
	users[""] = nil
	return users
}

func permissionsAreThoseOfTheManual(c *cache) {
	users, needs := c.addUsersOfEachPermission(), manualTable(c.T, c.kind)
	n := c.start()
	for command, requests := range samples {
		for user, permissions := range users {
			for _, request := range requests {
				reply := n.askOnce(user, request)
				// A server before 1.16 knows no "gat", and its front says so to anybody.
				if c.replicated && strings.HasPrefix(command, "gat") && strings.HasPrefix(reply, "ERROR") {
					continue
				}
				assert.NotContains(c, reply, "closed", request)
				assert.Equal(c, suffices(permissions, needs[command]), reply != unauthorized, "%q as %q needs %s, and got %q", request, user, needs[command], reply)
			}
		}
	}
	// A request needs its permission also behind one that is allowed, in one pipe.
	assert.Equal(c, "RESPONSE 2", n.askOnce("list", "lop insert piped 0 1 create 0 0 9 pipe\r\nx\r\nsop insert behind 1 create 0 0 9\r\nx"))
	assert.Equal(c, "NOT_FOUND", n.askOnce("set", "sop exist behind 1\r\nx"))
	assert.Zero(c, n.status(c).Restarts)
}
