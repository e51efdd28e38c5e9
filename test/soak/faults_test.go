//go:build e2e

package soak

import (
	"fmt"
	"os"
	"syscall"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// nodeIP is where the kubelet, DNS and this test's clients are.
const nodeIP = "10.88.0.1"

type target int

const (
	apiServer target = iota
	operator
	ensemble
	cacheNodes
)

type fault struct {
	name   string
	weight int
	target target
	// process is the name of the one that the victim has to be running.
	process string
	// cause returns what ends a fault that lasts.
	cause func(*soak, victim) (lift func())
	// longest is in seconds, and 0 for a fault that does not last. It exceeds a session, or the operator's lease.
	longest int
}

var faults = []fault{
	{"kill a cache server", 5, cacheNodes, "memcached", kill, 0},
	{"kill a cache container", 2, cacheNodes, "arcus-agent", kill, 0},
	{"remove a cache pod by force", 2, cacheNodes, "arcus-agent", removeByForce, 0},
	{"kill a cache container and remove its pod", 2, cacheNodes, "arcus-agent", killAndRemove, 0},
	{"cut off a cache node", 3, cacheNodes, "arcus-agent", cutOff, 16},
	{"kill a ZooKeeper server", 5, ensemble, "java", kill, 0},
	{"kill a ZooKeeper container", 2, ensemble, "arcus-agent", kill, 0},
	{"cut off a ZooKeeper member", 3, ensemble, "arcus-agent", cutOff, 16},
	{"kill the operator", 2, operator, "arcus-operator", kill, 0},
	{"cut off the operator", 1, operator, "arcus-operator", cutOff, 20},
	{"stop the API server", 2, apiServer, "kube-apiserver", freeze, 25},
}

type victim struct {
	// pod is nil for the API server.
	pod *corev1.Pod
	pid int
}

// findVictim waits until there is one: an earlier fault may have left none.
func (s *soak) findVictim(next strike) (chosen victim) {
	if next.target == apiServer {
		pid := findProcess(next.process, "environ", "STATE="+os.Getenv("STATE")+"\x00")
		require.Positive(s, pid)
		return victim{pid: pid}
	}
	rig.Await(s, func(c *assert.CollectT) {
		var running []victim
		for _, pod := range s.podsOf(c, next.target) {
			if pid := processIn(&pod, next.process); pid != 0 {
				running = append(running, victim{&pod, pid})
			}
		}
		require.NotEmpty(c, running)
		chosen = running[next.pick%len(running)]
	})
	return chosen
}

func (s *soak) podsOf(t require.TestingT, target target) []corev1.Pod {
	switch target {
	case cacheNodes:
		return s.cache.Pods(t)
	case ensemble:
		return s.zk.Pods(t)
	}
	return []corev1.Pod{*kube.Leader(s.home)}
}

// kill takes a process that has just ended by itself, as a leaver's does, for killed.
func kill(s *soak, v victim) func() {
	_ = syscall.Kill(v.pid, syscall.SIGKILL)
	rig.Await(s, func(c *assert.CollectT) { assert.NoDirExists(c, fmt.Sprint("/proc/", v.pid)) })
	return nil
}

func removeByForce(s *soak, v victim) func() {
	require.NoError(s, client.IgnoreNotFound(s.Client.Delete(s.Context(), v.pod, client.GracePeriodSeconds(0))))
	return nil
}

func killAndRemove(s *soak, v victim) func() {
	kill(s, v)
	return removeByForce(s, v)
}

// cutOff parts a pod from all others, and from every Service. Clients that know its address still reach it.
func cutOff(s *soak, v victim) func() {
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", v.pid)) // The process may not outlast the fault.
	if os.IsNotExist(err) {
		return func() {}
	}
	require.NoError(s, err)
	iptables := func(action string) {
		enter := fmt.Sprintf("--net=/proc/%d/fd/%d", os.Getpid(), network.Fd())
		rig.Run(s, "nsenter", enter, "iptables", action, "INPUT", "!", "-i", "lo", "!", "-s", nodeIP, "-j", "DROP")
		rig.Run(s, "nsenter", enter, "iptables", action, "OUTPUT", "!", "-o", "lo", "!", "-d", nodeIP, "-j", "DROP")
	}
	iptables("--append")
	return func() {
		defer network.Close()
		iptables("--delete")
	}
}

func freeze(s *soak, v victim) func() {
	require.NoError(s, syscall.Kill(v.pid, syscall.SIGSTOP))
	return func() { require.NoError(s, syscall.Kill(v.pid, syscall.SIGCONT)) }
}
