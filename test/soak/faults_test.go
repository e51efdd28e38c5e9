//go:build e2e

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// nodeIP is where the kubelet, DNS and this test's clients are.
const nodeIP = "10.88.0.1"

type fault struct {
	name   string
	weight int
	victim func(*soak) *corev1.Pod
	// cause returns once the fault can be seen, with the time from which recovery counts.
	cause func(*soak, *corev1.Pod) time.Time
	// needsOperator has recovery include a change of the spec.
	needsOperator bool
}

var faults = []fault{
	{"kill a cache server", 6, cacheNode, killServer("memcached"), false},
	{"kill a cache container", 2, cacheNode, killContainer("arcus-agent"), false},
	{"remove a cache pod by force", 2, cacheNode, deletePod(client.GracePeriodSeconds(0)), false},
	{"cut off a cache node", 3, cacheNode, cutOff(16), false},
	{"kill a ZooKeeper server", 5, member, killServer("java"), false},
	{"kill a ZooKeeper container", 2, member, killContainer("arcus-agent"), false},
	{"cut off a ZooKeeper member", 3, member, cutOff(16), false},
	{"kill the operator", 1, leader, killContainer("arcus-operator"), true},
	{"cut off the operator", 1, leader, cutOff(20), true},
	{"stop the API server", 1, apiServer, stopAPIServer, true},
}

func (s *soak) choose() fault {
	var urn []fault
	for _, f := range faults {
		for range f.weight {
			urn = append(urn, f)
		}
	}
	return urn[s.random.IntN(len(urn))]
}

func cacheNode(s *soak) *corev1.Pod { return &s.cache.Pods(s)[s.random.IntN(3)] }
func member(s *soak) *corev1.Pod    { return &s.zk.Pods(s)[s.random.IntN(3)] }
func leader(s *soak) *corev1.Pod    { return kube.Leader(s.home) }
func apiServer(*soak) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "kube-apiserver"}}
}

// process finds the one process of a name in whose file under /proc some text is.
func (s *soak) process(name, file, text string) (pid int) {
	folders, err := filepath.Glob("/proc/[0-9]*")
	require.NoError(s, err)
	for _, folder := range folders {
		command, _ := os.ReadFile(folder + "/comm")
		content, _ := os.ReadFile(folder + "/" + file)
		arguments, _ := os.ReadFile(folder + "/cmdline")
		if string(command) == name+"\n" && strings.Contains(string(content), text) && !strings.Contains(string(arguments), "\x00handover\x00") {
			require.Zero(s, pid, "two processes are called %s", name)
			pid, _ = strconv.Atoi(filepath.Base(folder))
		}
	}
	require.Positive(s, pid, name)
	return pid
}

func (s *soak) processIn(pod *corev1.Pod, name string) int {
	_, container, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
	require.NotEmpty(s, container)
	return s.process(name, "cgroup", container)
}

func (s *soak) kill(pod *corev1.Pod, name string) time.Time {
	require.NoError(s, syscall.Kill(s.processIn(pod, name), syscall.SIGKILL))
	return time.Now()
}

func killServer(name string) func(*soak, *corev1.Pod) time.Time {
	return func(s *soak, pod *corev1.Pod) time.Time {
		restarts, killed := s.agentOf(s, pod).Restarts, s.kill(pod, name)
		rig.Await(s, func(c *assert.CollectT) { assert.Greater(c, s.agentOf(c, pod).Restarts, restarts) })
		return killed
	}
}

func killContainer(name string) func(*soak, *corev1.Pod) time.Time {
	return func(s *soak, pod *corev1.Pod) time.Time {
		killed := s.kill(pod, name)
		rig.Await(s, func(c *assert.CollectT) {
			now := &corev1.Pod{}
			require.NoError(c, s.Client.Get(s.Context(), client.ObjectKeyFromObject(pod), now))
			assert.Positive(c, now.Status.ContainerStatuses[0].RestartCount)
		})
		return killed
	}
}

func deletePod(options ...client.DeleteOption) func(*soak, *corev1.Pod) time.Time {
	return func(s *soak, pod *corev1.Pod) time.Time {
		require.NoError(s, s.Client.Delete(s.Context(), pod, options...))
		return time.Now()
	}
}

// hold is how long a fault lasts. The longest outlast a session and the operator's lease.
func (s *soak) hold(longestSeconds int) {
	time.Sleep(time.Duration(2+s.random.IntN(longestSeconds-1)) * time.Second)
}

// cutOff parts a pod from all others, and from every Service. Clients that know its address still reach it.
func cutOff(longestSeconds int) func(*soak, *corev1.Pod) time.Time {
	return func(s *soak, pod *corev1.Pod) time.Time {
		first := filepath.Base(pod.Spec.Containers[0].Command[0])
		network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", s.processIn(pod, first))) // The process may not outlast the fault.
		require.NoError(s, err)
		defer network.Close()
		iptables := func(args ...string) {
			rig.Run(s, "nsenter", append([]string{fmt.Sprintf("--net=/proc/%d/fd/%d", os.Getpid(), network.Fd()), "iptables"}, args...)...)
		}
		iptables("-A", "INPUT", "!", "-i", "lo", "!", "-s", nodeIP, "-j", "DROP")
		iptables("-A", "OUTPUT", "!", "-o", "lo", "!", "-d", nodeIP, "-j", "DROP")
		s.hold(longestSeconds)
		iptables("-F")
		return time.Now()
	}
}

func stopAPIServer(s *soak, _ *corev1.Pod) time.Time {
	pid := s.process("kube-apiserver", "environ", "STATE="+os.Getenv("STATE")+"\x00")
	require.NoError(s, syscall.Kill(pid, syscall.SIGSTOP))
	s.hold(25)
	require.NoError(s, syscall.Kill(pid, syscall.SIGCONT))
	return time.Now()
}
