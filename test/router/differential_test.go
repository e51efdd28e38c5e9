//go:build integration

package router

import (
	"flag"
	"math/rand/v2"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

// Two routers take turns, the second with TLS, so each has to find the items that the other has stored.
func TestTheRouterAnswersAsABareServerDoes(t *testing.T) {
	s, secret := newScene(t), routed.NewTLS(t)
	secured := &scene{t, s.Cache, s.StartRouter(append(secret.Flags(), patient)...)}
	bare, stream, random := s.connectTo(s.StartNode().Address), commands.New(*commandSeed), rand.New(rand.NewPCG(*commandSeed, 0))
	plain, encrypted := s.connect().socket, secured.connectTLS(secret.Trust()).socket
	routes := []net.Conn{plain, encrypted, crumbling{plain, random}, crumbling{encrypted, random}}
	for turn := 0; stream.Count() < *commandCount; turn++ {
		require.NoError(t, commands.Compare(bare.socket, routes[turn%len(routes)], stream.Batch(200), commands.MaskSplit), "by command %d", stream.Count())
	}
	assert.Zero(t, s.count("failed_requests_total")+secured.count("failed_requests_total"))
	for _, n := range s.All[:s.Nodes] {
		assert.Greater(t, s.stats(n.Address).Int("cmd_get"), int64(*commandCount/100), "reads at %s", n.Address)
	}
}
