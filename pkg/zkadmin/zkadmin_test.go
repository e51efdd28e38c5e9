package zkadmin

import (
	"errors"
	"slices"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const confReply = `clientPort=2181
serverId=3
membership: 
server.3=c:2888:3888:participant;0.0.0.0:2181
server.1=a:2888:3888:participant;0.0.0.0:2181
server.7=g:2888:3888:observer;0.0.0.0:2181
version=10000000d`

func TestParseConfig(t *testing.T) {
	config, err := ParseConfig(confReply)
	require.NoError(t, err)
	assert.Equal(t, Config{Version: 0x10000000d, IDs: []int{1, 3}}, config)

	for _, text := range []string{"server.x=a", "server.256=a", "version=", "version=-1"} {
		_, err := ParseConfig(text)
		assert.Error(t, err, text)
	}
}

func TestOnlyAServerInAQuorumHasARole(t *testing.T) {
	assert.Equal(t, Follower, parseRole("Zxid: 0x1\nMode: follower\nNode count: 5\n"))
	assert.Empty(t, parseRole("This ZooKeeper instance is not currently serving requests\n"))
	assert.Empty(t, parseRole("Mode: read-only\n"))
}

func FuzzReplies(f *testing.F) {
	f.Add(confReply)
	f.Add("Mode: leader\n")
	f.Add("zk_znode_count\t5\n")
	f.Fuzz(func(t *testing.T, reply string) {
		assert.Contains(t, []Role{"", Leader, Follower}, parseRole(reply))
		for name, value := range parseFigures(reply) {
			assert.Contains(t, reply, name+"\t"+value)
		}
		if config, err := ParseConfig(reply); err == nil {
			assert.True(t, slices.IsSorted(config.IDs) && config.Highest() <= 255 && config.Version >= 0, config)
		}
	})
}

func TestSuperDigestIsWhatZooKeeperComputes(t *testing.T) {
	// The pair that ZooKeeper's own tests use.
	assert.Equal(t, "super:D/InIHSb7yEEbrWz8b9l71RjZJU=", SuperDigest("test"))
}

func TestOnlyPassingRefusalsAreRetriedSilently(t *testing.T) {
	for _, err := range []error{zk.ErrBadVersion, zookeeper.ErrDisconnected, errors.New("unknown error: -13"), errors.New("unknown error: -14")} {
		require.ErrorIs(t, explain(err), ErrNotNow)
	}
	for _, err := range []error{zk.ErrNoAuth, zk.ErrReconfigDisabled, errors.New("unknown error: -130")} {
		require.NotErrorIs(t, explain(err), ErrNotNow)
		require.ErrorIs(t, explain(err), err)
	}
}
