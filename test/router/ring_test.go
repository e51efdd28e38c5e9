//go:build integration

package router

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// rewrite keeps a pipeline of sets and gets going. A get may miss, when its key changes owners, and else has to show the set before it.
// The result waits until a whole round has hit.
func rewrite(c client) (awaitHits func()) {
	var round int
	var wholeRounds atomic.Int64
	keys := numbered("moving:", 60)
	play := func() (hits int, err error) {
		var requests strings.Builder
		for _, key := range keys {
			requests.WriteString(set(key, fmt.Sprint(round)) + get(key))
		}
		if err := c.Send(requests.String()); err != nil {
			return 0, err
		}
		for _, key := range keys {
			if err := c.Expect("", stored); err != nil {
				return 0, err
			}
			reply, err := c.Reply()
			if got := strings.Join(reply, "\r\n") + "\r\n"; got == hit(key, fmt.Sprint(round)) {
				hits++
			} else if err != nil || len(reply) > 0 {
				return 0, fmt.Errorf("%s in round %d is %q (%w)", key, round, reply, err)
			}
		}
		return hits, nil
	}
	traffic.Repeat(c.t, func(ctx context.Context) {
		round++
		if hits, err := play(); ctx.Err() != nil || !assert.NoError(c.t, err) { // Nodes end with the test.
			<-ctx.Done()
		} else if hits == len(keys) {
			wholeRounds.Add(1)
		}
		time.Sleep(time.Millisecond) // It leaves the machine to the other tests.
	})
	return func() {
		c.t.Helper()
		until := wholeRounds.Load() + 2
		rig.Await(c.t, func(t *assert.CollectT) {
			assert.True(t, wholeRounds.Load() >= until || c.t.Failed(), "no round without a miss")
		})
	}
}

// Only the first nodes leave, so that no key comes back to a node that has an old value of it: these have no agents to purge them.
func TestAPipelineReadsItsWritesThroughChangesOfTheRing(t *testing.T) {
	s := newScene(t)
	awaitHits := rewrite(s.connect())
	for _, leaving := range s.All[:3] {
		awaitHits()
		joining := s.StartNode()
		unused := s.stats(joining.Address).Int("curr_connections")
		s.List(joining.Address)
		s.awaitNodes(4, 0)
		awaitHits()
		s.Unlist(leaving.Address)
		s.awaitNodes(3, 0)
		// An agent waits for its clients to hang up before it stops a server.
		rig.Await(t, func(t *assert.CollectT) {
			assert.LessOrEqual(t, s.stats(leaving.Address).Int("curr_connections"), unused)
		})
		leaving.Kill()
	}
	awaitHits()
	assert.Zero(t, s.count("failed_requests_total"))
}

func TestAClientSeesNoErrorWhileAgentsJoinAndLeave(t *testing.T) {
	t.Parallel()
	s := sceneOf(t, routed.Options{Nodes: 2, Agents: true})
	awaitHits := rewrite(s.connect())
	awaitHits()
	s.StartNode()
	s.awaitNodes(3, 0)
	awaitHits()
	s.All[0].Terminate()
	require.Zero(t, s.All[0].AwaitExit())
	s.awaitNodes(2, 0)
	awaitHits()
	assert.Zero(t, s.count("failed_requests_total"))
}

func TestRepliesOfANodeThatHasLeftKeepTheirPlace(t *testing.T) {
	s := newScene(t)
	leaving, c := s.addTap(), s.connect()
	key := leaving.keys[0]
	release := leaving.hold(c, set(key, "first")+get(key), "get "+key+"\r\n")
	s.Unlist(leaving.Address)
	s.awaitNodes(3, 0)
	c.send(set(key, "second") + get(key))
	release()
	c.expect("", stored+hit(key, "first")+end+stored+hit(key, "second")+end)
	s.connectTo(s.Ring().Owner(key)).expect(get(key), hit(key, "second")+end)
}

func TestAnEmptyRingFailsRequestsUntilANodeJoins(t *testing.T) {
	t.Parallel()
	s := sceneOf(t, routed.Options{}, "--timeout=3s")
	c := s.connect()
	c.expect(get("a", "b"), end)
	c.expectError(set("a", "x"))
	s.List(s.StartNode().Address)
	s.awaitNodes(1, 0)
	c.expect(get("a", "b"), c.store("a", "b"))
}

func TestTheRingIsKeptWhileZooKeeperIsAway(t *testing.T) {
	t.Parallel()
	s := sceneOf(t, routed.Options{Nodes: 3, ZooKeeper: rig.StartZooKeeper(t)})
	keys, w := numbered("kept:", 50), startWorker(s.connect(), "worker")
	hits := s.connect().store(keys...)

	s.ZooKeeper.Stop()
	s.router.AwaitMetric("arcus_router_zookeeper_connected", 0)
	s.router.Await(func(t *assert.CollectT, status *agentapi.RouterStatus) { assert.NotEmpty(t, status.RingFailure) })
	assert.True(t, s.router.Ready(t))
	s.connect().expect(get(keys...), hits)
	w.awaitRounds(2)

	// A new router has no ring. It must get no clients, and must not be restarted either.
	late := routed.Launch(t, "--zookeeper", s.ZooKeeper.Server, "--service-code", s.Code)
	late.Await(func(t *assert.CollectT, status *agentapi.RouterStatus) { assert.NotEmpty(t, status.RingFailure) })
	assert.False(t, late.Ready(t))
	liveness, _ := rig.Get(t, late.HTTP, agentapi.LivenessPath)
	assert.Equal(t, http.StatusOK, liveness)

	s.ZooKeeper.Start(t)
	s.connectTo(late.AwaitReady().Address).expect(get(keys...), hits)
	s.router.AwaitMetric("arcus_router_zookeeper_connected", 1)
	w.awaitRounds(2)
	w.stop()
	s.List(s.StartNode().Address)
	s.awaitNodes(4, 0)
	assert.Empty(t, s.router.Status(t).RingFailure)
}
