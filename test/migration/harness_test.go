//go:build integration

// Package migration runs hand-overs between real agents, servers and ZooKeeper on loopback, where a test can stop each at
// any step and kill any process.
package migration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// lab is what the scenes of a test share.
type lab struct {
	ensemble zookeeper.Address
	agent    string
	server   []string
	scenes   atomic.Int32
}

// agentFlags give the agents the race detector when the tests have it.
var agentFlags []string

// buildAgent takes the one in ARCUS_AGENT if there is one, which shows how an older release fares.
func buildAgent(t *testing.T) string {
	if agent := os.Getenv("ARCUS_AGENT"); agent != "" {
		return agent
	}
	return rig.Build(t, "cmd/arcus-agent", agentFlags...)
}

func newLab(t *testing.T) *lab {
	return &lab{ensemble: zookeeper.Address{Servers: rig.StartZooKeeper(t).Chroot(t).Servers}, agent: buildAgent(t), server: rig.ArcusCommand(t)}
}

// scene is a service code of its own, with migration on.
type scene struct {
	*testing.T
	*lab
	code    string
	znodes  *rig.Znodes
	cluster *traffic.Cluster
	// args go to each server. With sessions this long, no server scrubs by itself.
	args []string
}

func (l *lab) newScene(t *testing.T) *scene {
	s := &scene{T: t, lab: l, code: fmt.Sprint("shop,é$", l.scenes.Add(1)), args: []string{"-o", "2000"}}
	s.znodes = rig.OpenZnodes(t, l.ensemble, zookeeper.DialDirect)
	s.znodes.Add(t, s.list(), s.claim()+"/migration")
	s.setMigration(agentapi.Migration{TimeLimitSeconds: 600})
	s.cluster = traffic.Follow(t, s.znodes, s.list(), zookeeper.DialDirect)
	return s
}

func (s *scene) list() string  { return "/arcus/cache_list/" + s.code }
func (s *scene) claim() string { return "/arcus_operator/" + s.code }

func (s *scene) setMigration(migration agentapi.Migration) {
	data, err := json.Marshal(migration)
	require.NoError(s, err)
	_, err = s.znodes.Set(s.claim()+"/migration", data, -1)
	require.NoError(s, err)
}

// awaitSettled waits for a ring of exactly the nodes with no hand-over going on and no purge owed, and takes the outcomes so far.
func (s *scene) awaitSettled(nodes ...*node) (outcomes []agentapi.Handover) {
	s.Helper()
	var want []string
	for _, n := range nodes {
		want = append(want, n.address()+"-localhost")
	}
	rig.Await(s, func(c *assert.CollectT) {
		require.ElementsMatch(c, want, s.znodes.List(c, s.list()))
		for _, n := range nodes {
			if n.agentPort != 0 {
				require.Equal(c, agentapi.Joined, n.status(c).Phase)
			}
		}
		assert.NotContains(c, s.znodes.List(c, s.claim()), "handover")
		assert.NotContains(c, s.znodes.List(c, s.claim()), "lock")
		assert.False(c, s.purgeIsOwed(c))
	})
	for _, name := range s.znodes.List(s, s.claim()) {
		if strings.HasPrefix(name, "outcome-") {
			var outcome agentapi.Handover
			data, _, err := s.znodes.Get(s.claim() + "/" + name)
			require.NoError(s, err)
			require.NoError(s, json.Unmarshal(data, &outcome))
			s.znodes.Remove(s, s.claim()+"/"+name)
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// purgeIsOwed reads the stored format by itself.
func (s *scene) purgeIsOwed(t require.TestingT) bool {
	var log struct {
		Ring    struct{ Version int32 }
		Changes []any
	}
	data, _, err := s.znodes.Get(s.claim() + "/purges")
	if errors.Is(err, zk.ErrNoNode) {
		return false
	}
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &log))
	return len(log.Changes) > 0 || log.Ring.Version != s.znodes.Stat(t, s.list()).Cversion
}

// awaitNotice waits until an agent has said that a node lost its keys.
func (s *scene) awaitNotice(cause string) {
	s.Helper()
	rig.Await(s, func(c *assert.CollectT) { assert.Contains(c, s.notices(c), cause) })
}

func (s *scene) notices(t require.TestingT) (all string) {
	for _, name := range s.znodes.List(t, s.claim()) {
		if strings.HasPrefix(name, "notice-") {
			data, _, err := s.znodes.Get(s.claim() + "/" + name)
			require.NoError(t, err)
			all += string(data)
		}
	}
	return all
}

// awaitHandedOver is awaitSettled for one hand-over that has to succeed.
func (s *scene) awaitHandedOver(nodes ...*node) agentapi.Handover {
	s.Helper()
	outcomes := s.awaitSettled(nodes...)
	require.Len(s, outcomes, 1)
	require.Empty(s, outcomes[0].Failure)
	return outcomes[0]
}

// ringOf starts so many empty nodes.
func (s *scene) ringOf(size int) (nodes []*node) {
	for range size {
		nodes = append(nodes, s.newNode().start())
	}
	require.Empty(s, s.awaitSettled(nodes...), "empty nodes hand nothing over")
	return nodes
}

// node is a container: an agent and its children in one process group.
type node struct {
	*scene
	port, agentPort int
	dir             string
	command         []string
	process         *exec.Cmd
	ended           chan struct{}
}

// The worker obeys files that are named after its step. It reads its job first, so that once it is held it needs
// nothing more from its agent, which a test may then freeze.
const workerScript = `#!/bin/sh
cd "${0%%/*}"
cat >"job-$$" && exec <"job-$$"
hold() { if [ -e "hold-$1" ]; then touch "at-$1"; while [ -e "hold-$1" ]; do sleep 0.05 >/dev/null; done; fi; }
hold "before-$2"
[ -e "crash-$2" ] && kill -KILL $$
[ -e "skip-$2" ] || [ -e "hold-after-$2" ] || exec '%[1]s' "$@"
[ -e "skip-$2" ] || '%[1]s' "$@" || exit
hold "after-$2"
`

func (s *scene) newNode(args ...string) *node {
	n := &node{scene: s, port: rig.Port(s), agentPort: rig.Port(s), dir: s.TempDir()}
	n.command = slices.Concat(s.server, []string{"-l", "127.0.0.1"}, s.args, args)
	n.mark("tuning.json", `{"memlimit": 16, "connections": 100}`)
	n.mark("worker", fmt.Sprintf(workerScript, s.agent))
	s.znodes.Add(s, fmt.Sprintf("/arcus/cache_server_mapping/localhost:%d/%s", n.port, s.code))
	return n
}

func (n *node) address() string { return rig.Loopback(n.port) }

func (n *node) mark(name string, content ...string) *node {
	require.NoError(n, os.WriteFile(filepath.Join(n.dir, name), []byte(strings.Join(content, "")), 0o700))
	return n
}

func (n *node) awaitHeld(point string) {
	rig.Await(n, func(c *assert.CollectT) { assert.FileExists(c, filepath.Join(n.dir, "at-"+point)) })
}

func (n *node) resume(point string) {
	require.NoError(n, os.Remove(filepath.Join(n.dir, "hold-"+point)))
}

func (n *node) start() *node {
	return n.run(append([]string{
		n.agent, "memcached", "--zookeeper", n.ensemble.String(), "--service-code", n.code, "--host", "localhost", "--port", strconv.Itoa(n.port),
		"--listen", rig.Loopback(n.agentPort), "--tuning-file", n.dir + "/tuning.json", "--scratch-dir", n.dir, "--worker", n.dir + "/worker", "--",
	}, n.command...))
}

// startBare starts a member outside Kubernetes, which has no agent.
func (n *node) startBare() *node {
	n.agentPort = 0
	return n.run(append(n.command, "-z", n.ensemble.String(), "-p", strconv.Itoa(n.port)))
}

func (n *node) run(argv []string) *node {
	process, ended := exec.Command(argv[0], argv[1:]...), make(chan struct{}) //nolint:noctx // The clean-up ends its whole group.
	process.Env, process.SysProcAttr = append(os.Environ(), agentapi.PodIPsVariable+"=127.0.0.1", "GORACE=atexit_sleep_ms=0"), &syscall.SysProcAttr{Setpgid: true}
	log, err := os.CreateTemp(n.dir, "log")
	require.NoError(n, err)
	defer log.Close()
	process.Stdout, process.Stderr = log, log
	require.NoError(n, process.Start())
	go func() {
		_ = process.Wait()
		close(ended)
	}()
	n.process, n.ended = process, ended
	n.Cleanup(func() {
		select {
		case <-ended:
		default:
			_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL)
			<-ended
		}
		text, _ := os.ReadFile(log.Name())
		if _, race, found := strings.Cut(string(text), "WARNING: DATA RACE"); found {
			n.Errorf("the agent has a data race: %.4000s", race)
		}
		if n.Failed() {
			n.Logf("%s:\n%s", n.address(), text[max(0, len(text)-9000):])
		}
	})
	return n
}

func (n *node) awaitEnd() {
	select {
	case <-n.ended:
	case <-time.After(rig.Patience):
		n.Fatal("the agent does not end")
	}
}

func (n *node) terminate() { require.NoError(n, n.process.Process.Signal(syscall.SIGTERM)) }

// kill ends the container, and takes it out of the ring as the operator would.
func (n *node) kill() {
	require.NoError(n, syscall.Kill(-n.process.Process.Pid, syscall.SIGKILL))
	<-n.ended
	if err := n.znodes.Delete(n.list()+"/"+n.address()+"-localhost", -1); err != zk.ErrNoNode { //nolint:errorlint // It is returned bare.
		require.NoError(n, err)
	}
}

func (n *node) killServer() {
	conn := rig.ConnectArcus(n, n.port)
	defer conn.Close()
	stats, err := conn.Stats(n.Context())
	require.NoError(n, err)
	require.Positive(n, stats.Int("pid"))
	require.NoError(n, syscall.Kill(int(stats.Int("pid")), syscall.SIGKILL))
}

func (n *node) status(t require.TestingT) *agentapi.Status {
	status, err := agentapi.FetchStatus(n.Context(), agentapi.Timeout, func(ctx context.Context) (net.Conn, error) {
		return zookeeper.DialDirect(ctx, rig.Loopback(n.agentPort))
	})
	require.NoError(t, err)
	return status
}
