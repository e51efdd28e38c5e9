//go:build integration

package router

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
)

var (
	commandCount = flag.Int("commands", 30_000, "how many commands go to the router and to a bare server")
	commandSeed  = flag.Uint64("commands-seed", 1, "seed of those")
)

// crumbling sends in pieces that end anywhere. Under TLS each is a record.
type crumbling struct {
	net.Conn
	random *rand.Rand
}

func (c crumbling) Write(data []byte) (sent int, err error) {
	for n := 0; sent < len(data) && err == nil; sent += n {
		n, err = c.Conn.Write(data[sent:min(len(data), sent+1+c.random.IntN(1<<c.random.IntN(13)))])
	}
	return sent, err
}

// beyondOldServers matches the commands that a bare ARCUS 1.11 mishandles.
var beyondOldServers = regexp.MustCompile("(?m)" + strings.Join([]string{
	// It lacks or refuses these, and then takes their data for commands.
	`^(mgets|touch|gats?|mop upsert) `, `^bop s?mget .*( [&|^] | (0|51|2000|2001)( duplicate| unique)?\r)`,
	` (-1|\d{5,7}) (.* )?noreply\r\n.`,
	// In its first seconds, this lifetime never ends.
	`[ =]-2\s`,
}, "|"))

// batchForOldServers has well-formed commands alone, since the router refuses the others as newer servers do.
func batchForOldServers(stream *commands.Generator, count int) (batch []byte) {
	for end := stream.Count() + count; stream.Count() < end; {
		unit := stream.Next()
		if crashes := len(unit) > 4000 && bytes.Contains(unit, []byte(" pipe\r")); !crashes && !beyondOldServers.Match(unit) {
			batch = append(append(batch, unit...), "unknown\r\n"...) // Else it skips the next command, after a pipe that has failed.
		}
	}
	return batch
}

// oldWording is a padded count, a long lifetime that has overflowed, and the class of one error.
var oldWording = regexp.MustCompile(`(RESPONSE) +|(expiretime=-)\d\d+|(?:SERVER|CLIENT)(_ERROR object too large)`)

func maskOldServers(replies []byte) []byte {
	return oldWording.ReplaceAll(commands.MaskSplit(replies), []byte("$1$2$3"))
}

// Two routers take turns, the second with TLS, so each has to find the items that the other has stored.
func TestTheRouterAnswersAsABareServerDoes(t *testing.T) {
	s, secret := newScene(t), routed.NewTLS(t)
	secured := &scene{t, s.Cache, s.StartRouter(append(secret.Flags(), patient)...)}
	bare, stream, random := s.connectTo(s.StartNode().Address), commands.New(*commandSeed), rand.New(rand.NewPCG(*commandSeed, 0))
	plain, encrypted := s.connect().socket, secured.connectTLS(secret.Trust()).socket
	routes := []net.Conn{plain, encrypted, crumbling{plain, random}, crumbling{encrypted, random}}
	batch, mask := (*commands.Generator).Batch, commands.MaskSplit
	if arcus.IsOlder(strings.TrimPrefix(bare.ask("version\r\n"), "VERSION "), "1.15") {
		batch, mask, stream.WellFormed = batchForOldServers, maskOldServers, true
	}
	for turn := 0; stream.Count() < *commandCount; turn++ {
		require.NoError(t, commands.Compare(bare.socket, routes[turn%len(routes)], batch(stream, 200), mask), "by command %d", stream.Count())
	}
	assert.Zero(t, s.count("failed_requests_total")+secured.count("failed_requests_total"))
	for _, n := range s.All[:s.Nodes] {
		assert.Greater(t, s.stats(n.Address).Int("bytes_read"), int64(*commandCount/10), "what has reached %s", n.Address)
	}
}

// The nodes refuse some things in other words before a login, and the router has to learn those of after it.
func TestTheRouterAnswersAUserAsABareServerDoes(t *testing.T) {
	g := newGuarded(t, routed.NewUsers(t, map[string][]string{"app": routed.AllPermissions}))
	lone := routed.StartCache(t, routed.Options{Nodes: 1, Users: g.Users})
	bare, user, stream := g.connectTo(lone.All[0].Address), g.bySCRAM("app"), commands.New(*commandSeed)
	require.NoError(t, bare.logIn("app", routed.Password("app")))
	for stream.Count() < *commandCount/6 {
		require.NoError(t, commands.Compare(bare.socket, user.socket, stream.Batch(200), commands.MaskSplit), "by command %d", stream.Count())
	}
}
