//go:build integration

package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// connector tests "kubectl arcus connect", with servers of the test's own behind the played pods.
type connector struct {
	plugin string
	server []string
}

// localPort is a running "connect", with one client.
type localPort struct {
	*rig.Process
	*traffic.Conn
	scene   *scene
	address string
	// said is how much of the output has been awaited.
	said int
}

func (c connector) open(s *scene, args ...string) *localPort {
	l := &localPort{scene: s, Process: rig.Start(s, slices.Concat([]string{c.plugin, "connect", "-n", s.ID, "--port=0"}, args))}
	l.address = l.awaitWords(`Cache \S+ is at (127.0.0.1:\d+) until`)[1]
	l.Conn, l.said = traffic.Connect(s, l.address), 0
	return l
}

func (l *localPort) awaitWords(pattern string) (match []string) {
	l.scene.Helper()
	rig.Await(l.scene, func(c *assert.CollectT) {
		running, log := l.Running(), l.Log()[l.said:]
		if match = regexp.MustCompile(pattern).FindStringSubmatch(log); match != nil {
			l.said += strings.Index(log, match[0]) + len(match[0])
		}
		assert.True(c, match != nil || !running, "%s is not in: %s", pattern, log)
	})
	require.NotNil(l.scene, match, "the plugin has ended")
	return match
}

// startServer returns its address.
func (c connector) startServer(s *scene) string {
	port := rig.Port(s)
	rig.StartListener(s, "tcp", rig.Loopback(port), slices.Concat(c.server, []string{"-l", "127.0.0.1", "-p", strconv.Itoa(port), "-I", "2097152"}))
	return rig.Loopback(port)
}

// awaitSpread waits until the keys that the port stores reach their owners, each of which is given with the address of its server.
func (l *localPort) awaitSpread(servers map[string]string) {
	l.scene.Helper()
	var owners []string
	conns := map[string]*traffic.Conn{}
	for owner, server := range servers {
		owners, conns[owner] = append(owners, owner), traffic.Connect(l.scene, server)
	}
	locator := ring.New(owners)
	rig.Await(l.scene, func(c *assert.CollectT) {
		prefix := time.Now().UnixNano()
		for i := range 60 {
			key := fmt.Sprint(prefix, ":", i)
			reply, _ := l.Ask("set " + key + " 0 0 1\r\nv")
			require.Equal(c, []string{"STORED"}, reply)
			reply, _ = conns[locator.Owner(key)].Ask("get " + key)
			require.Contains(c, reply, "v", "%s at its owner", key)
		}
	})
}

func (c connector) followsPods(s *scene, _ arcus) {
	cache := s.create("test", 2, func(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.MaxItemSizeKB = 2048 })
	cache.AwaitReady()
	behind := map[string]*rig.Proxy{}
	for i := range 3 {
		behind[fmt.Sprint(workload, "-", i)] = rig.StartProxy(s, c.startServer(s))
	}
	servers := func() map[string]string {
		found := map[string]string{}
		for _, pod := range cache.Pods(s) {
			found[pod.Status.PodIP+":11211"] = behind[pod.Name].Address
		}
		return found
	}
	port := c.open(s, s.withoutSecrets(), s.serveTunnels(func(pod, _ string, stream io.ReadWriter) { s.splice(stream, stream, behind[pod].Address) }))
	port.awaitSpread(servers())
	large := strings.Repeat("v", 2_000_000)
	assert.Equal(s, []string{"STORED"}, port.Must(fmt.Sprintf("set large 0 0 %d\r\n%s", len(large), large)))
	assert.True(s, slices.Contains(port.Must("get large"), large))

	s.Log("a pod is added, and one comes back with another address")
	former := kube.Get(s, s.Namespace, workload+"-0", &corev1.Pod{})
	s.Kubectl("delete", "pod", former.Name)
	s.Kubectl("scale", "mc/test", "--replicas=3")
	cache.AwaitReady()
	require.NotContains(s, servers(), former.Status.PodIP+":11211")
	port.awaitSpread(servers())

	s.Log("a server is down for a while")
	behind[former.Name].Cut(true)
	port.awaitWords("warning: 1 of 3 nodes cannot be reached.*")
	behind[former.Name].Cut(false)
	port.awaitWords("All nodes in the ring can be reached again")
	port.awaitSpread(servers())

	s.Log("a node outside Kubernetes is dialled directly, and the address of a pod that is gone is not")
	s.stopOperator()
	all, outside := servers(), c.startServer(s)
	all[outside] = outside
	s.znodes.Add(s, cacheList+"/"+outside+"-elsewhere")
	port.awaitSpread(all)
	s.znodes.Add(s, cacheList+"/"+c.startServer(s)+"-"+s.host(7))
	port.awaitWords("warning: 1 of 5 nodes cannot be reached.*no pod of test has this address")

	require.NoError(s, syscall.Kill(port.PID(), syscall.SIGINT))
	assert.Zero(s, port.AwaitExit())
}

func (c connector) logsIn(s *scene, run arcus) {
	s.playLogins()
	s.protected(1)
	server := c.startServer(s)
	var mu sync.Mutex
	open := map[string]int{}
	count := func(user string, change int) int {
		mu.Lock()
		defer mu.Unlock()
		open[user] += change
		return open[user]
	}
	tunnels := s.serveTunnels(func(_, _ string, stream io.ReadWriter) {
		user, rest := s.kubelet.serveLogin(stream, func(command string) string {
			return cmp.Or(map[string]string{"version": "VERSION 1.16.1"}[command], unauthorized)
		})
		if user != nil {
			count(user.Name, 1)
			defer count(user.Name, -1)
			s.splice(rest, stream, server)
		}
	})
	run.refuses(s, "you need the right to get Secret "+authSecret, "connect", "--port=0", tunnels, s.withoutSecrets())
	port := c.open(s, tunnels)
	port.Must("set key 0 0 1\r\nv")
	require.Positive(s, count(agentapi.InternalUser, 0))

	s.Log("a login that has ended is given up, or the operator would restart the pod")
	run.must(s, "rotate", "--overlap=0")
	s.kubelet.with(func() {
		for _, node := range s.kubelet.nodes {
			node.status.Auth.Lingering = agentapi.Lingering{Connections: 1, Since: time.Now(), Client: "127.0.0.1"}
		}
	})
	s.awaitPass()
	rig.Await(s, func(c *assert.CollectT) { assert.Zero(c, count(agentapi.InternalUser, 0)) })
	assert.Contains(s, port.Must("get key"), "v")
	assert.Positive(s, count(s.agentsFile(s, "test").Login.Name, 0))
}

func (c connector) saysWhatIsWrong(s *scene, run arcus) {
	s.ready(1)
	s.stopOperator()
	zookeeper := rig.StartProxy(s, s.ensemble.Servers[0])
	s.create("empty", 0, func(c *arcusv1.ArcusMemcached) {
		c.Spec.ZookeeperServers = []string{zookeeper.Address + s.ensemble.Chroot}
	})
	_, taken, _ := strings.Cut(zookeeper.Address, ":")
	for words, args := range map[string][]string{
		`"other" not found`:                     {"other"},
		"address already in use; choose":        {"test", "--port", taken},
		"--port must be from 0 to 65535":        {"test", "--port=65536"},
		"--address cannot be empty":             {"test", "--address="},
		"put -- before a command":               {"test", "telnet"},
		"a command has to follow --":            {"test", "--"},
		`"no-such-program": executable file`:    {"test", "--", "no-such-program"},
		"the right to create pods/portforward ": {"test", "--port=0", s.withRightsTo("viewer", "memcacheds,pods")},
		"the right to list pods ":               {"test", "--port=0", s.withRightsTo("stranger", "memcacheds")},
	} {
		run.refuses(s, words, append([]string{"connect"}, args...)...)
	}

	port := c.open(s, "empty")
	port.awaitWords("warning: no node is in the ring")
	zookeeper.Cut(true)
	port.awaitWords("warning: ZooKeeper cannot be reached")
	run.refuses(s, "cannot read the ring from ZooKeeper: ", "connect", "empty", "--port=0")
	zookeeper.Cut(false)
	port.awaitWords("ZooKeeper answers again")
	port.Terminate()
	assert.Zero(s, port.AwaitExit())

	var printed struct{ Address string }
	everywhere := rig.Start(s, []string{c.plugin, "connect", "empty", "-n", s.ID, "--port=0", "--address=0.0.0.0", "-o", "json"})
	(&localPort{scene: s, Process: everywhere}).awaitWords(`(?s)warning: --address 0.0.0.0 is not loopback.*\}`)
	require.NoError(s, json.Unmarshal([]byte(regexp.MustCompile(`(?s)\{.*\}`).FindString(everywhere.Log())), &printed))
	assert.Regexp(s, `^127.0.0.1:\d+$`, printed.Address)
}

func (c connector) runsScripts(s *scene, _ arcus) {
	s.ready(1)
	server := c.startServer(s)
	tunnels := s.serveTunnels(func(_, _ string, stream io.ReadWriter) { s.splice(stream, stream, server) })
	inBash := func(script string) []string {
		const ask = `ask() { exec 3<>"/dev/tcp/${ARCUS_ROUTER_ADDRESS/://}"; printf "$1" >&3; head -n 1 <&3; }; `
		return []string{c.plugin, "connect", "-n", s.ID, tunnels, "--", "bash", "-c", ask + script}
	}

	words := inBash(`read -r key; ask "set $key 0 0 1\r\nv\r\n"; echo "login: $ARCUS_USERNAME$ARCUS_ROUTER_TLS"; exit 7`)
	script := exec.CommandContext(s.Context(), words[0], words[1:]...)
	script.Env, script.Stdin = append(script.Environ(), "ARCUS_USERNAME=app", "ARCUS_ROUTER_TLS=true"), strings.NewReader("typed\n")
	output, _ := script.CombinedOutput()
	assert.Equal(s, "STORED\r\nlogin: \n", string(output))
	assert.Equal(s, 7, script.ProcessState.ExitCode())
	assert.Contains(s, traffic.Connect(s, server).Must("get typed"), "v")

	s.Log("the port stays open while a script cleans up after Ctrl-C, which a terminal sends to both")
	waiting := &localPort{scene: s, Process: rig.Start(s, inBash(`trap 'ask "delete typed\r\n"; exit 0' INT; echo waiting; while :; do sleep 0.1; done`))}
	waiting.awaitWords("waiting")
	require.NoError(s, syscall.Kill(-waiting.PID(), syscall.SIGINT))
	assert.Zero(s, waiting.AwaitExit())
	assert.Contains(s, waiting.Log(), "DELETED")

	waiting = &localPort{scene: s, Process: rig.Start(s, inBash(`echo waiting; exec sleep 600`))}
	waiting.awaitWords("waiting")
	waiting.Terminate()
	assert.Equal(s, 128+int(syscall.SIGTERM), waiting.AwaitExit())
}
