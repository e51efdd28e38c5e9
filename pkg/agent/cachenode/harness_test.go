//go:build integration

package cachenode_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/cachenode"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const cacheList = "/arcus/cache_list/code"

type scene struct {
	*testing.T
	command  []string
	ensemble zookeeper.Address
	znodes   *rig.Znodes
}

func newScene(t *testing.T, zk *rig.ZooKeeper, command []string) *scene {
	s := &scene{T: t, command: command, ensemble: zk.Chroot(t)}
	s.znodes = rig.OpenZnodes(t, s.ensemble, zookeeper.DialDirect)
	return s
}

type node struct {
	*scene
	config cachenode.Config
	report *agent.Report
	stop   context.CancelFunc
	done   chan struct{}
	err    error
}

// newNode gives the server a session that outlasts the test, so that expiry explains nothing.
func (s *scene) newNode(args ...string) *node {
	n := &node{scene: s, config: cachenode.Config{
		Ensemble: s.ensemble, ServiceCode: "code", Host: "localhost", IPs: "::1,127.0.0.1", Port: rig.Port(s),
		TuningFile: filepath.Join(s.TempDir(), "tuning.json"), Output: io.Discard, Patience: time.Hour,
		Command: slices.Concat(s.command, []string{"-l", "127.0.0.1", "-o", "2000"}, args),
	}}
	n.tune(64, 100)
	return n
}

func (s *scene) joinedNode(args ...string) *node {
	return s.newNode(args...).register().start().awaitJoined()
}

func (n *node) name() string { return fmt.Sprintf("localhost:%d", n.config.Port) }

func (n *node) entry() string { return rig.Loopback(n.config.Port) + "-localhost" }

func (n *node) register() *node {
	n.znodes.Add(n, cacheList, "/arcus/cache_server_mapping/"+n.name()+"/code")
	return n
}

func (n *node) tune(memlimit, connections int) {
	data := fmt.Appendf(nil, `{"memlimit":%d,"connections":%d,"addedLater":true}`, memlimit, connections)
	require.NoError(n, os.WriteFile(n.config.TuningFile, data, 0o600))
}

func (n *node) start() *node {
	log := slog.New(slog.NewTextHandler(n.Output(), nil))
	ctx, stop := context.WithCancel(context.Background())
	n.report, n.stop, n.done = agent.NewReport(log), stop, make(chan struct{})
	go func() {
		defer close(n.done)
		n.err = cachenode.Run(ctx, n.config, n.report, log)
	}()
	n.Cleanup(func() {
		stop()
		<-n.done
	})
	return n
}

func (n *node) wait() error {
	<-n.done
	return n.err
}

func (n *node) awaitJoined() *node {
	n.Helper()
	rig.Await(n, func(c *assert.CollectT) { assert.Equal(c, agentapi.Joined, n.report.Status().Phase) })
	return n
}

func (n *node) awaitObstacle(text string) {
	n.Helper()
	rig.Await(n, func(c *assert.CollectT) { assert.Contains(c, n.report.Status().Obstacle, text) })
}

// session returns the session that holds the node's entry, or 0.
func (n *node) session(t require.TestingT) int64 {
	if stat := n.znodes.Stat(t, cacheList+"/"+n.entry()); stat != nil {
		return stat.EphemeralOwner
	}
	return 0
}

func (n *node) awaitNewSession(old int64) {
	n.Helper()
	rig.Await(n, func(c *assert.CollectT) {
		assert.NotContains(c, []int64{0, old}, n.session(c))
		assert.Equal(c, agentapi.Joined, n.report.Status().Phase)
	})
}

// use lends a connection, and closes it so that the node need not wait for it when it leaves.
func (n *node) use(work func(*arcus.Conn)) {
	conn := rig.ConnectArcus(n, n.config.Port)
	defer conn.Close()
	work(conn)
}

func (n *node) set(key string) {
	n.use(func(conn *arcus.Conn) { require.NoError(n, conn.Set(n.Context(), key, []byte("v"), 0)) })
}

func (n *node) has(key string) (found bool) {
	n.use(func(conn *arcus.Conn) {
		_, err := conn.Get(n.Context(), key)
		found = err == nil
	})
	return found
}

func (n *node) signalServer(signal syscall.Signal) {
	n.use(func(conn *arcus.Conn) {
		stats, err := conn.Stats(n.Context())
		require.NoError(n, err)
		require.Positive(n, stats.Int("pid"))
		require.NoError(n, syscall.Kill(int(stats.Int("pid")), signal))
	})
}
