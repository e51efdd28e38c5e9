//go:build integration

// Package auth runs caches with users on loopback: real agents, servers and ZooKeeper. The test plays the operator and the kubelet.
package auth

import (
	"context"
	"crypto/rand"
	"encoding/json"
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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

var allPermissions = []string{"kv", "list", "set", "map", "btree", "attr", "scan", "flush", "admin"}

// lab is what the caches of a test share.
type lab struct {
	zookeeper *rig.ZooKeeper
	agent     string
	// server can check logins, and anyServer need not.
	server, anyServer []string
	caches            atomic.Int32
}

func newLab(t *testing.T) *lab {
	return &lab{zookeeper: rig.StartZooKeeper(t), agent: rig.Build(t, "cmd/arcus-agent"), server: rig.SASLCommand(t), anyServer: rig.ArcusCommand(t)}
}

type kind struct {
	name       string
	replicated bool
}

var plain, replicated = kind{"plain", false}, kind{"replicated", true}

// cache is a service code. Each user's password is "secret of NAME".
type cache struct {
	*testing.T
	*lab
	kind
	code     string
	ensemble zookeeper.Address
	command  []string
	dir      string
	auth     agentapi.Auth
	nodes    []*node
}

func (l *lab) newCache(t *testing.T, k kind) *cache {
	c := &cache{
		T: t, lab: l, kind: k, code: fmt.Sprint("shop", l.caches.Add(1)), ensemble: l.zookeeper.Address(), dir: t.TempDir(),
		command: l.server, auth: agentapi.Auth{Required: true, ClosesZnodes: true, ZooKeeper: []agentapi.Login{{Name: "cache", Password: rand.Text()}}},
	}
	if k.replicated {
		c.command = l.anyServer
	}
	c.auth.Login = c.addUser(agentapi.InternalUser, allPermissions...)
	c.addUser("app", "kv")
	require.NoError(t, os.WriteFile(c.file("tuning.json"), []byte(`{"memlimit": 32, "connections": 200}`), 0o600))
	require.NoError(t, os.WriteFile(c.file("mirror-key"), []byte(rand.Text()+rand.Text()), 0o600))
	return c
}

func (c *cache) file(name string) string { return filepath.Join(c.dir, name) }

func loginOf(name string) agentapi.Login {
	return agentapi.Login{Name: name, Password: "secret of " + name}
}

func (c *cache) addUser(name string, permissions ...string) agentapi.Login {
	login := loginOf(name)
	c.auth.Users = append(c.auth.Users, agentapi.User{Name: name, Permissions: permissions, Verifier: agentapi.NewVerifier(login.Password, rand.Text())})
	return login
}

func (c *cache) user(name string) *agentapi.User {
	return &c.auth.Users[slices.IndexFunc(c.auth.Users, func(user agentapi.User) bool { return user.Name == name })]
}

func (c *cache) removeUser(name string) {
	c.auth.Users = slices.DeleteFunc(c.auth.Users, func(user agentapi.User) bool { return user.Name == name })
}

// write replaces the file at once, as the kubelet does.
func (c *cache) write(content []byte) {
	require.NoError(c, os.WriteFile(c.file("next"), content, 0o600))
	require.NoError(c, os.Rename(c.file("next"), c.file("auth.json")))
}

func (c *cache) publish() {
	c.auth.Revision = rand.Text()
	content, err := json.Marshal(c.auth)
	require.NoError(c, err)
	c.write(content)
}

// apply returns when each running node goes by the settings.
func (c *cache) apply() {
	c.Helper()
	c.publish()
	for _, n := range c.nodes {
		if n.running() {
			n.await(func(t *assert.CollectT, status *agentapi.Status) {
				assert.Equal(t, c.auth.Revision, status.Auth.Applied)
			})
		}
	}
}

// claim is the operator's.
func (c *cache) claim() registry.Claim {
	access := registry.AccessFor(&c.auth, false)
	session, err := zookeeper.Target{Address: c.ensemble, Dial: zookeeper.DialDirect, Access: func() zookeeper.Access { return access }}.Open(c.Context())
	require.NoError(c, err)
	c.Cleanup(session.Close)
	return registry.Claim{Service: registry.Service{Session: session, Code: c.code, Replicated: c.replicated}, Owner: "test " + c.code}
}

func (c *cache) register() {
	var nodes []registry.Node
	for _, n := range c.nodes {
		nodes = append(nodes, registry.Node{Name: fmt.Sprint("localhost:", n.port), Group: n.group})
	}
	claim := c.claim()
	_, err := claim.Register(c.Context(), nodes)
	require.NoError(c, err)
	if c.replicated {
		require.NoError(c, claim.SetLayout(c.Context(), registry.Handovers{}, &agentapi.Layout{Groups: 1, NodesPerGroup: int32(len(nodes))}))
	}
}

// start returns a node that serves.
func (c *cache) start() *node {
	c.Helper()
	return c.newNode().start().awaitJoined()
}

// node is a container: an agent and its children in one process group.
type node struct {
	*cache
	port, agentPort int
	group, scratch  string
	process         *exec.Cmd
	ended           chan struct{}
}

func (c *cache) newNode() *node {
	// The path of a Unix socket must be short.
	scratch, err := os.MkdirTemp("", "auth") //nolint:usetesting // See above.
	require.NoError(c, err)
	c.Cleanup(func() { _ = os.RemoveAll(scratch) })
	n := &node{cache: c, port: rig.Port(c), agentPort: rig.Port(c), scratch: scratch}
	if c.replicated {
		n.group = "g0"
	}
	if c.nodes = append(c.nodes, n); c.auth.Revision == "" {
		c.publish()
	}
	c.register()
	return n
}

func (n *node) address() string { return rig.Loopback(n.port) }

func (n *node) start() *node {
	flags, serverFlags := []string{}, []string{"-l", "127.0.0.1", "-o", "2000"}
	if n.replicated {
		flags, serverFlags = []string{"--replication-sync=1s", "--bind=127.0.0.1", "--mirror-port", strconv.Itoa(rig.Port(n))}, nil
	}
	process, ended := exec.CommandContext(context.Background(), n.agent, slices.Concat([]string{
		"memcached", "--zookeeper", n.ensemble.String(), "--service-code", n.code, "--host", "localhost", "--port", strconv.Itoa(n.port),
		"--listen", rig.Loopback(n.agentPort), "--tuning-file", n.file("tuning.json"), "--scratch-dir", n.scratch, "--auth-file", n.file("auth.json"),
	}, flags, []string{"--"}, n.command, serverFlags)...), make(chan struct{})
	process.Env = append(os.Environ(), agentapi.PodIPsVariable+"=127.0.0.1", agentapi.MirrorKeyFileVariable+"="+n.file("mirror-key"))
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	log, err := os.Create(filepath.Join(n.scratch, "log"))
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
		if n.running() {
			_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL)
			<-ended
		}
		n.reviewLog()
	})
	return n
}

func (n *node) running() bool {
	select {
	case <-n.ended:
		return false
	default:
		return n.process != nil
	}
}

func (n *node) log() string {
	text, err := os.ReadFile(filepath.Join(n.scratch, "log"))
	require.NoError(n, err)
	return string(text)
}

func (n *node) reviewLog() {
	text := n.log()
	assert.False(n, strings.Contains(text, "secret of ") || strings.Contains(text, n.auth.ZooKeeper[0].Password), "a password is in the log")
	if n.Failed() {
		n.Logf("%s:\n%s", n.address(), text[max(0, len(text)-9000):])
	}
}

func (n *node) status(t require.TestingT) *agentapi.Status {
	status, err := agentapi.FetchStatus(n.Context(), agentapi.Timeout, func(ctx context.Context) (net.Conn, error) {
		return zookeeper.DialDirect(ctx, rig.Loopback(n.agentPort))
	})
	require.NoError(t, err)
	return status
}

func (n *node) await(check func(*assert.CollectT, *agentapi.Status)) {
	n.Helper()
	rig.Await(n, func(t *assert.CollectT) { check(t, n.status(t)) })
}

func (n *node) awaitJoined() *node {
	n.Helper()
	n.await(func(t *assert.CollectT, status *agentapi.Status) {
		assert.Equal(t, agentapi.Joined, status.Phase)
		assert.Equal(t, n.auth.Revision, status.Auth.Applied)
	})
	return n
}
