//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const (
	// All keys take 37 MiB. A server with 32 MiB keeps 21 MiB of such items and the stand-in 30, so they need two groups.
	allKeys, hotKeys, valueSize = 4800, 1500, 8000
	readsPerSecond              = 3000
	// A hit ratio is taken over so many reads. Losing the keys that move would cost it far more than the allowed points.
	readsPerWindow, allowedPoints = 9000, 2
)

func TestAnOverfilledReplicatedCacheGrowsAndShrinksAndKeepsItsHitRatio(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(1, mirrored, migrating(32, endlessSession))
	s.awaitSteadyEviction(s.master(0))
	// The readers of a step hang up when it ends. A group that is removed would wait for them.
	require.True(t, t.Run("grows", s.growsAGroup))
	s.deleteColdKeys()
	require.True(t, t.Run("shrinks", s.dropsAGroup))

	decisions := s.decisions()
	t.Log(strings.Join(decisions, "\n"))
	require.Len(t, decisions, 2)
	assert.Regexp(t, `^From 1 to 2 groups: \d+ evictions a second`, decisions[0])
	assert.Regexp(t, `^From 2 to 1 groups: items take`, decisions[1])
}

func (s *scene) readers(t *testing.T, keys int) *traffic.Readers {
	application := traffic.Follow(t, s.znodes, replicatedList, clusternet.DialerIn(cluster.Network, s.ID))
	application.DialTimeout = rig.Patience // A dial that times out would count as misses.
	return application.Read(keys, valueSize, readsPerSecond)
}

func (s *scene) growsAGroup(t *testing.T) {
	readers := s.readers(t, allKeys)
	nextHitPercent(t, readers, 6*allKeys)
	overfilled := nextHitPercent(t, readers, 2*readsPerWindow)
	// With so short a window, a single reading that is misjudged adds a group.
	growing := s.hitsWhileScaling(t, readers, 2, arcusv1.Autoscaling{MaxReplicas: 4, RetentionSeconds: 600, ScaleUpStabilizationSeconds: 1})
	// No move can bring the keys that one group had no room for, so clients have to store those first.
	nextHitPercent(t, readers, 4*allKeys)
	grown := nextHitPercent(t, readers, readsPerWindow)
	nextHitPercent(t, readers, 4*allKeys)
	roomy := nextHitPercent(t, readers, readsPerWindow)
	t.Logf("steady on 1 group %.1f%%, while growing %.1f, soon after %.1f%%, steady on 2 groups %.1f%%", overfilled, growing, grown, roomy)
	assert.Less(t, overfilled, roomy-1, "one group was to be too small")
	assert.GreaterOrEqual(t, slices.Min(growing), overfilled-allowedPoints)
	assert.InDelta(t, roomy, grown, allowedPoints)
}

func (s *scene) dropsAGroup(t *testing.T) {
	readers := s.readers(t, hotKeys)
	before := nextHitPercent(t, readers, readsPerWindow)
	// Until now the window was too long for a pause of the readers to matter.
	autoscaling := *s.cache.Get(t).Spec.Autoscaling
	autoscaling.ScaleDownStabilizationSeconds = 3
	shrinking := s.hitsWhileScaling(t, readers, 1, autoscaling)
	after := nextHitPercent(t, readers, readsPerWindow)
	t.Logf("steady on 2 groups %.1f%%, while shrinking %.1f, steady on 1 group %.1f%%", before, shrinking, after)
	assert.GreaterOrEqual(t, slices.Min(shrinking), max(before, after)-allowedPoints)
}

// awaitSteadyEviction waits out a server's first minute. In that it moves an item up its LRU order at every read, and so has more hits.
func (s *scene) awaitSteadyEviction(pod *corev1.Pod) {
	s.use(s, pod, func(conn *arcus.Conn) {
		rig.Await(s, func(c *assert.CollectT) {
			stats, err := conn.Stats(s.Context())
			require.NoError(c, err)
			assert.Greater(c, stats.Int("uptime"), int64(60))
		})
	})
}

// hitsWhileScaling returns the hit ratio of each window from an edit until the cache is at rest with so many groups.
func (s *scene) hitsWhileScaling(t *testing.T, readers *traffic.Readers, groups int, autoscaling arcusv1.Autoscaling) (percents []float64) {
	from := readers.Requests()
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Autoscaling = &autoscaling })
	rig.Await(t, func(c *assert.CollectT) {
		status := s.cache.Get(c).Status
		assert.Equal(c, []any{fmt.Sprintf("%d/%[1]d", 2*groups), groups, ""}, []any{status.Ready, len(status.Groups), status.Message})
	})
	end := readers.Requests()
	nextHitPercent(t, readers, readsPerWindow)
	for ; from <= end; from += readsPerWindow {
		percents = append(percents, readers.HitPercent(from, from+readsPerWindow))
	}
	return percents
}

// deleteColdKeys asks one master, which relays what it does not own.
func (s *scene) deleteColdKeys() {
	socket, err := cluster.Network.DialPod(s.Context(), s.master(0), arcus.Port)
	require.NoError(s, err)
	defer socket.Close()
	conn := bufio.NewReadWriter(bufio.NewReader(socket), bufio.NewWriter(socket))
	for rank := hotKeys; rank < allKeys; rank++ {
		_, _ = fmt.Fprintf(conn, "delete zipf:%d\r\n", rank)
	}
	require.NoError(s, conn.Flush())
	for range allKeys - hotKeys {
		reply, err := conn.ReadString('\n')
		require.NoError(s, err)
		require.Contains(s, []string{"DELETED\r\n", "NOT_FOUND\r\n"}, reply)
	}
}

// decisions returns those of autoscaling, in byte order.
func (s *scene) decisions() (messages []string) {
	s.AwaitEvent("Autoscaled", s.cache.Get(s).Status.Autoscaling.LastDecision)
	var events corev1.EventList
	require.NoError(s, s.Client.List(s.Context(), &events, client.InNamespace(s.ID), client.MatchingFields{"reason": "Autoscaled"}))
	for i := range events.Items {
		messages = append(messages, events.Items[i].Message)
	}
	return slices.Sorted(slices.Values(messages))
}
