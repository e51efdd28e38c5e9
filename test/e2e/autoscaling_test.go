//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// nextHitPercent covers so many requests from now on.
func nextHitPercent(t testing.TB, readers *traffic.Readers, requests int) float64 {
	from := readers.Requests()
	rig.Await(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, readers.Requests(), from+requests) })
	return readers.HitPercent(from, from+requests)
}

func TestACacheGrowsWithItsLoadAndShrinksAfterItWhilePrometheusWatches(t *testing.T) {
	t.Parallel()
	kube.InstallMonitoringKinds(t)
	s := withEnsemble(t, 1)
	s.zk.Edit(func(z *arcusv1.ArcusZookeeper) { z.Spec.Monitoring = &arcusv1.Monitoring{} })
	s.createCache(1, migrating(16, shortSession), func(c *arcusv1.ArcusMemcached) {
		c.Spec.Monitoring = &arcusv1.MemcachedMonitoring{MaxPrefixes: 5}
	})
	s.cache.Await(arcusv1.ConditionMonitoringActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
	s.zk.Await(arcusv1.ConditionMonitoringActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
	prometheus := s.startPrometheus()

	// The keys take 22 MB: too much for one node, and enough for two.
	readers := s.application().Read(1400, 16_000, 1000)
	nextHitPercent(t, readers, 6000)
	before := nextHitPercent(t, readers, 3000)
	// With these windows it does not matter how fast or how evenly the machine lets the readers run.
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Autoscaling = &arcusv1.Autoscaling{MaxReplicas: 4, RetentionSeconds: 120, ScaleUpStabilizationSeconds: 1}
	})
	s.AwaitEvent("Autoscaled", "From 1 to 2 nodes")
	assert.Contains(t, s.cache.AwaitReady().Status.Autoscaling.LastDecision, "evictions a second")
	var after float64
	rig.Await(t, func(c *assert.CollectT) {
		requests := readers.Requests()
		after = readers.HitPercent(requests-2000, requests)
		assert.Greater(c, after, 98.5)
	})
	t.Logf("the hit ratio went from %.1f%% to %.1f%%, on %s nodes", before, after, s.cache.Get(t).Status.Ready)
	assert.Less(t, before, 96.0)

	s.checkMetrics(prometheus)
	s.checkPlugin()

	readers.Stop()
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Autoscaling.ScaleDownStabilizationSeconds = 10 })
	rig.Await(t, func(c *assert.CollectT) {
		cache := s.cache.Get(c)
		assert.Equal(c, []string{"1/1", ""}, []string{cache.Status.Ready, cache.Status.Message})
		assert.Regexp(c, "to 1 nodes: .* of which 0 commands a second", cache.Status.Autoscaling.LastDecision)
	})
}

var ownMetrics = regexp.MustCompile(`(?m)^(# \w+ )?arcus_.*\n`)

func (s *scene) checkMetrics(prometheus rig.Prometheus) {
	s.awaitAnswers(prometheus, s.dashboardQueries(func(query string) bool { return !ofReplication(query) && !ofRouters(query) }))
	rig.Await(s, func(c *assert.CollectT) {
		assert.Equal(c, []string{"1"}, prometheus.Query(c, `arcus_zookeeper_role{role="leader"}`))
		assert.Empty(c, prometheus.Query(c, `ALERTS{severity="critical"}`))
	})
	for _, pod := range []string{"test-arcus-mc-0", "zk-arcus-zk-0"} {
		rig.CheckMetrics(s, s.Kubectl("get", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics?prefixes=5", s.ID, pod, agentapi.Port)))
	}
	rig.CheckMetrics(s, strings.Join(ownMetrics.FindAllString(operatorMetrics(s), -1), ""))
}

// checkPlugin covers what goes through the API server to a pod.
func (s *scene) checkPlugin() {
	plugin := rig.Build(s, "cmd/kubectl-arcus")
	run := func(c *assert.CollectT, args ...string) string {
		output, err := rig.Try(plugin, append(args, "-n", s.ID)...)
		require.NoError(c, err, output)
		return output
	}
	// The readers may stand still for a whole interval while they connect to a new node.
	rig.Await(s, func(c *assert.CollectT) {
		assert.Regexp(c, `(?s)test-arcus-mc-0 +\S+ +true +\d\d\.\d% .*zk-arcus-zk-0 +\S+ +true +- +leader`, run(c, "status"))
		assert.Regexp(c, `test-arcus-mc-0 +[1-9]\d* +\d+\.\d% `, run(c, "top", "--interval=1s"))
		var top struct {
			Nodes []struct {
				Rates struct{ HitsPerSecond, MaxBytes float64 }
			}
		}
		output := run(c, "top", "-o", "json")
		require.NoError(c, json.Unmarshal([]byte(output), &top))
		assert.Positive(c, top.Nodes[0].Rates.HitsPerSecond, output)
		assert.EqualValues(c, 16<<20, top.Nodes[0].Rates.MaxBytes, output)
	})
}
