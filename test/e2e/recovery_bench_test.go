//go:build e2e

package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// timeRecovery kills a process of the first node, and returns when the node was out of the ring and when back.
// Both include the time that kubectl takes to deliver the signal.
func (s *scene) timeRecovery(process string) (out, back time.Duration) {
	pod := s.pod(s, 0)
	kill := newKiller(s, pod).aim(pod, process)
	old := s.sessionOf(s, pod)
	require.NotZero(s, old)

	started := time.Now()
	kill()
	for {
		_, stat, changed, err := s.znodes.ExistsW(s.entryOf(pod))
		require.NoError(s, err)
		if out == 0 && stat.EphemeralOwner != old {
			out = time.Since(started)
		}
		if stat.EphemeralOwner != old && stat.EphemeralOwner != 0 {
			return out, time.Since(started)
		}
		<-changed
	}
}

// BenchmarkRecovery sends SIGKILL to a node that has ARCUS's default session timeout of 30 s.
func BenchmarkRecovery(b *testing.B) {
	plain := withStandaloneZooKeeper(b)
	plain.znodes.Add(b, cacheList, mappings+"/"+plain.host("test-arcus-mc-0")+":11211/test")
	plain.Kubectl("apply", "-f", "testdata/plain-statefulset.yaml")
	rig.Await(b, func(c *assert.CollectT) { assert.NotZero(c, plain.sessionOf(c, plain.pod(c, 0))) })
	plainOut, plainBack := plain.timeRecovery("memcached")

	report := func(b *testing.B, out, back time.Duration) {
		rig.Report(b, map[string]float64{
			"s-out": out.Seconds(), "s-back": back.Seconds(), "out/plain": out.Seconds() / plainOut.Seconds(), "back/plain": back.Seconds() / plainBack.Seconds(),
		})
	}
	b.Run("plain", func(b *testing.B) { report(b, plainOut, plainBack) })
	for _, victim := range [][2]string{{"server", "memcached"}, {"container", "arcus-agent"}} {
		b.Run(victim[0], func(b *testing.B) {
			s := withStandaloneZooKeeper(b)
			s.createCache(3, func(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.SessionTimeoutSeconds = 30 })
			out, back := s.timeRecovery(victim[1])
			report(b, out, back)
		})
	}
}
