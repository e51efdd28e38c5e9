//go:build integration

package replication

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/internal/commands"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

var (
	commandCount = flag.Int("commands", 30_000, "how many commands go to the front and to a bare server, and a third as many to a cache of three groups")
	commandSeed  = flag.Uint64("commands-seed", 1, "seed of those")
)

// Now and then the slave is made master, so that what it has been sent has to give the same replies too.
func TestTheFrontAnswersAsABareServerDoes(t *testing.T) {
	t.Parallel()
	c, g := startGroup(t, layout{tuning: agentapi.Tuning{Memlimit: 256, Connections: 100}})
	bare, stream := traffic.Socket(t, "tcp", startBareServer(t, "-m", "256")), commands.New(*commandSeed)
	const rounds = 5
	for round := 1; round <= rounds; round++ {
		front := traffic.Socket(t, "tcp", g.Master().Address())
		for stream.Count() < *commandCount*round/rounds {
			require.NoError(t, commands.Compare(bare, front, stream.Batch(200), commands.Mask), "by command %d", stream.Count())
		}
		master := contentOf(t, g.Master())
		require.NotEmpty(t, master)
		require.Equal(t, master, contentOf(t, g.Slaves()[0]), "after mirrored writes")
		if round == rounds {
			break
		}
		switchOver(g)
	}
	assert.Zero(t, g.Master().Status(t).Restarts)

	slave := g.Slaves()[0]
	slave.Kill()
	g.AwaitUnlisted(slave)
	slave.Start()
	c.AwaitWhole()
	require.Equal(t, copyable(contentOf(t, g.Master())), contentOf(t, slave), "after a fill")
}

// One front gets all commands, so it relays most and splits those of several keys.
func TestTheFrontAnswersAsABareServerDoesForTheKeysOfOtherGroups(t *testing.T) {
	t.Parallel()
	c := startCache(t, layout{groups: 3, migration: fullSpeed(), tuning: agentapi.Tuning{Memlimit: 256, Connections: 100}})
	bare, stream := traffic.Socket(t, "tcp", startBareServer(t, "-m", "256")), commands.New(*commandSeed)
	const rounds = 4
	count := *commandCount / 3
	for round := 1; round <= rounds; round++ {
		front := traffic.Socket(t, "tcp", c.Groups[0].Master().Address())
		for stream.Count() < count*round/rounds {
			require.NoError(t, commands.Compare(bare, front, stream.BatchWithoutFlushes(200), commands.MaskSplit), "by command %d", stream.Count())
		}
		require.NoError(t, front.Close())
		require.NotEmpty(t, contentOfCache(t, c))
		switchOver(c.Groups[round%len(c.Groups)])
	}
	assert.Greater(t, c.Total(t, relayedRequests), count/4)

	// The commands have left items with all sorts of attributes.
	want := copyable(contentOfCache(t, c))
	for _, groups := range []int{1, 2} {
		c.Scale(groups)
		require.Equal(t, want, copyable(contentOfCache(t, c)), "after a move to %d groups", groups)
	}
}

// copyable drops the collections that nobody can read yet.
func copyable(content map[string]string) map[string]string {
	maps.DeleteFunc(content, func(_, item string) bool { return strings.Contains(item, "readable=off") })
	return content
}

// contentOfCache also requires that slaves hold what their masters do, and each group only its own keys.
func contentOfCache(t *testing.T, c *cache) map[string]string {
	content, owners := map[string]string{}, ringOf(c.groups)
	for _, g := range c.Groups {
		held := contentOf(t, g.Master())
		for key := range held {
			require.Equal(t, owners.Owner(key), g.name, "the group that holds %.100s", key)
		}
		for _, slave := range g.Slaves() {
			require.Equal(t, held, contentOf(t, slave), "at %s", slave)
		}
		maps.Copy(content, held)
	}
	return content
}

var lifetime = regexp.MustCompile(`expiretime=[1-9]\d*`)

// contentOf returns the attributes and the elements of each item on a member's server.
func contentOf(t *testing.T, m *member) map[string]string {
	dialer := arcus.Dialer{Connect: func(ctx context.Context, path string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	}}
	bulk, err := dialer.DialBulk(t.Context(), m.Socket())
	require.NoError(t, err)
	defer bulk.Close()
	conn, content := traffic.Socket(t, "unix", m.Socket()), map[string]string{}
	defer conn.Close()
	reads := map[arcus.Kind]string{
		arcus.KeyValue: "get %s", arcus.List: "lop get %s 0..-1", arcus.Set: "sop get %s 0", arcus.Map: "mop get %s 0 0", arcus.BTree: "bop gbp %s asc 0..49999",
	}
	require.NoError(t, bulk.Scan(func(keys []arcus.Key) error {
		for _, key := range keys {
			replies, err := commands.Exchange(conn, fmt.Appendf(nil, "getattr %[1]s\r\n"+strings.Replace(reads[key.Kind], "%s", "%[1]s", 1)+"\r\n", key.Name))
			if err != nil {
				return err
			}
			lines := strings.Split(lifetime.ReplaceAllString(string(replies), "expiretime=later"), "\r\n")
			if key.Kind == arcus.Set || key.Kind == arcus.Map {
				slices.Sort(lines)
			}
			content[key.Name] = strings.Join(lines, "\n")
		}
		return nil
	}))
	return content
}

func TestMemccapableFindsNoDifference(t *testing.T) {
	t.Parallel()
	_, g := startGroup(t, layout{})
	traffic.CompareMemccapable(t, startBareServer(t), g.Master().Address())
}
