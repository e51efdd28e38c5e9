//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const (
	handoverRecord = "/arcus_operator/test/handover"
	// The shortest that ARCUS takes, so that its own scrub comes soon.
	shortSession = 10
)

func migrating(memlimit, sessionSeconds int32) func(*arcusv1.ArcusMemcached) {
	return func(c *arcusv1.ArcusMemcached) {
		c.Spec.Migration = &arcusv1.Migration{Enabled: true}
		c.Spec.Configuration.Memlimit, c.Spec.Configuration.SessionTimeoutSeconds = memlimit, sessionSeconds
	}
}

func (s *scene) application() *traffic.Cluster { return s.applicationOf(cacheList) }

func (s *scene) applicationOf(list string) *traffic.Cluster {
	application := traffic.Follow(s, s.znodes, list, clusternet.DialerIn(cluster.Network, s.ID))
	application.DialTimeout = 10 * time.Second // On a busy machine a tunnel through the API server takes seconds to open.
	return application
}

func (s *scene) scaleTo(replicas int) {
	s.Kubectl("scale", "mc/test", fmt.Sprint("--replicas=", replicas))
	s.cache.AwaitReady()
}

func (s *scene) rollAll() {
	before := s.cache.RunIDs(s)
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.Threads++ })
	s.cache.AwaitReady()
	for i, life := range s.cache.RunIDs(s) {
		require.NotEqual(s, before[i], life)
	}
}

func (s *scene) evictFirst() {
	pod := s.pod(s, 0)
	rig.Await(s, func(c *assert.CollectT) {
		assert.NoError(c, admin.SubResource("eviction").Create(s.Context(), pod, &policyv1.Eviction{}))
	})
	rig.Await(s, func(c *assert.CollectT) {
		next := s.pod(c, 0)
		require.NotEqual(c, pod.UID, next.UID)
		assert.NotZero(c, s.sessionOf(c, next))
	})
	s.Kubectl("wait", "pod/"+pod.Name, "--for=condition=Ready", "--timeout", rig.Patience.String())
	s.cache.AwaitReady()
}

// ringChanges are the ways in which a ring of three changes on purpose.
var ringChanges = []struct {
	name string
	do   func(*scene)
}{
	{"3 to 5", func(s *scene) { s.scaleTo(5) }},
	{"5 to 3", func(s *scene) { s.scaleTo(3) }},
	{"a rolling update", (*scene).rollAll},
	{"an eviction", (*scene).evictFirst},
}

// awaitOwnScrubs waits until the scrub has run that each server starts one session timeout after the last join.
func (s *scene) awaitOwnScrubs() {
	pods := s.cache.Pods(s)
	rig.Await(s, func(c *assert.CollectT) {
		for i := range pods {
			joined := time.UnixMilli(s.znodes.Stat(c, s.entryOf(&pods[i])).Ctime)
			assert.Greater(c, time.Since(joined), (shortSession+2)*time.Second)
		}
	})
	for i := range pods {
		s.use(s, &pods[i], func(conn *arcus.Conn) { require.NoError(s, conn.ScrubStale(s.Context())) })
	}
}

// watchSteps calls see for each step that the record of a hand-over shows, until the test ends.
func (s *scene) watchSteps(see func(agentapi.Handover)) {
	var watching sync.WaitGroup
	s.Cleanup(watching.Wait)
	watching.Go(func() {
		for s.Context().Err() == nil {
			_, _, changed, err := s.znodes.ExistsW(handoverRecord)
			if err != nil {
				continue
			}
			var record agentapi.Handover
			data, _, _ := s.znodes.Get(handoverRecord)
			_ = json.Unmarshal(data, &record) // Without a record it stays empty.
			see(record)
			select {
			case <-changed:
			case <-s.Context().Done():
			}
		}
	})
}

func TestMigrationKeepsTheKeysOfAQuietCache(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(3, migrating(20, shortSession))
	values := s.application().Load(110_000, 100)
	for _, change := range ringChanges {
		change.do(s)
		kept := values.Kept()
		s.awaitOwnScrubs()
		t.Logf("%s kept %.4f, and %.4f after the scrub", change.name, kept, values.Kept())
		assert.GreaterOrEqual(t, min(kept, values.Kept()), 0.99, change.name)
	}
	s.awaitExactZnodes(3)

	last := s.cache.Get(t).Status.Migration
	assert.Equal(t, []string{"test-arcus-mc-0", "Join", "Done"}, []string{last.Pod, last.Direction, last.Step})
	assert.InDelta(t, 110_000/3, last.KeysMoved, 12_000)
	s.AwaitEvent("HandedOver", "The leave of pod test-arcus-mc-4 moved")
	assert.Regexp(t, `arcus_migration_bytes_total\{direction="leave",name="test",namespace="`+s.ID+`",result="moved"\} [1-9]`, operatorMetrics(t))

	t.Log("scaling to 0 moves nothing")
	s.scaleTo(0)
	assert.Equal(t, last, s.cache.Get(t).Status.Migration)
	assert.Len(t, s.znodes.List(t, "/arcus_operator/test"), 2, "the last outcome and the log of purges")
}

func TestMigrationLeavesNoWrongValueUnderWrites(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(3, migrating(20, endlessSession))
	checker := s.application().Check(5000)
	for _, change := range ringChanges {
		change.do(s)
		wrong, kept := checker.Audit()
		assert.Empty(t, wrong, change.name)
		assert.GreaterOrEqual(t, kept, 0.99, change.name)
	}
}

func upgradesASingleNodeWithItsKeys(t *testing.T, agentImage string) {
	s, operator := withStandaloneZooKeeper(t), &kube.Disturbed{Mayfly: true}
	defer s.runOperator(operator, agentImage)()
	s.createCache(1, migrating(20, endlessSession))
	checker := s.application().Check(2000)

	var mu sync.Mutex
	deaths := map[agentapi.Step]int{}
	s.watchSteps(func(record agentapi.Handover) {
		mu.Lock()
		defer mu.Unlock()
		deaths[record.Step]++
		operator.Kill()
	})
	s.rollAll()
	wrong, kept := checker.Audit()
	assert.Empty(t, wrong)
	assert.GreaterOrEqual(t, kept, 0.99)
	mu.Lock()
	assert.GreaterOrEqual(t, deaths[agentapi.Rechecking], 4, "two joins and two leaves")
	mu.Unlock()

	s.cache.Delete()
	s.cache.AwaitGone()
	assert.Empty(t, s.znodes.List(t, "/arcus_operator"))
}

func TestASlowHandoverShowsItsProgressAndGivesWay(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(2, func(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.Memlimit = 20 })
	values, runIDs := s.application().Load(30_000, 100), s.cache.RunIDs(t)

	s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.Migration = new(int32(3)), &arcusv1.Migration{Enabled: true, RateLimitKBPerSecond: 20, TimeLimitSeconds: 15}
	})
	rig.Await(t, func(c *assert.CollectT) {
		assert.Regexp(c, `2/3 .* pod test-arcus-mc-2 joins: Copying, \d+% copied, [1-9]\d* keys`, s.Kubectl("get", "mc"))
	})
	s.AwaitEvent("HandoverFailed", "the time limit of 15s ran out")
	assert.Equal(t, "Failed", s.cache.AwaitReady().Status.Migration.Step)
	s.cache.Await(arcusv1.ConditionMigrationActive, metav1.ConditionTrue, arcusv1.ReasonShortGracePeriod, "pod test-arcus-mc-0")
	assert.InDelta(t, 0.67, values.Kept(), 0.15)
	assert.Equal(t, runIDs, s.cache.RunIDs(t)[:2], "switching migration on restarts nothing")

	t.Log("deleting the cluster moves nothing, which at this rate would take hours")
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Migration.RateLimitKBPerSecond, c.Spec.Migration.TimeLimitSeconds = 1, 3600
	})
	s.cache.AwaitReady()
	s.cache.Delete()
	s.cache.AwaitGone()
	assert.Empty(t, s.znodes.List(t, "/arcus_operator"))
}
