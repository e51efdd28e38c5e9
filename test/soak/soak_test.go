//go:build e2e

// Package soak has overlapping faults strike a cache and its ensemble under load, while the cache scales and is updated. It signals
// processes and enters network namespaces, so it runs only on the local cluster.
package soak

import (
	"flag"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

var (
	faultCount = flag.Int("faults", 200, "how many faults to cause, half of them with migration on")
	timeLimit  = flag.Duration("for", time.Hour, "when to stop, if that is sooner")
	seed       = flag.Uint64("seed", 1, "chooses the changes, the faults and their victims")
)

const (
	cacheList = "/arcus/cache_list/test"
	// The promise of no old values holds for clients that hear of a new ring in time.
	clientLateness = time.Second
	// No hand-over reaches this limit, in KB a second.
	ampleRate = 1 << 20
)

type soak struct {
	*kube.Namespace
	home      *kube.Namespace
	migration bool
	cache     *kube.Cache
	zk        *kube.Ensemble
	znodes    *rig.Znodes
	checker   *traffic.Checker
	reported  map[string]bool
}

func start(t *testing.T, migration bool) *soak {
	require.NotEmpty(t, os.Getenv("STATE"), "run this with make soak")
	admin := kube.Connect(t)

	s := &soak{
		Namespace: kube.NewNamespace(t, admin), home: &kube.Namespace{TB: t, Client: admin, ID: "arcus-system"},
		migration: migration, reported: map[string]bool{},
	}
	s.zk = s.Ensemble("test")
	s.cache = s.CreateCache("test", func(c *arcusv1.ArcusMemcached) {
		c.Spec.Migration, c.Spec.Configuration.SessionTimeoutSeconds = &arcusv1.Migration{Enabled: migration, RateLimitKBPerSecond: ampleRate}, 10
	})
	s.cache.AwaitReady()
	s.znodes = rig.OpenZnodes(t, zookeeper.Address{Servers: []string{s.zk.AwaitReady().Status.ConnectString}}, zookeeper.DialDirect)
	s.checker = traffic.Follow(t, s.znodes, cacheList, zookeeper.DialDirect).Check(1000)
	s.checker.NeverLate(clientLateness)
	return s
}

func TestSoak(t *testing.T) {
	var results []result
	started := time.Now()
	for half, migration := range []bool{true, false} {
		// A round that is not recovered from ends only its half.
		t.Run("migration "+onOrOff(migration), func(t *testing.T) {
			start(t, migration).run(rand.New(rand.NewPCG(*seed, uint64(half))), (*faultCount+1-half)/2, func(r result) { results = append(results, r) })
		})
	}
	t.Logf("%d rounds in %s\n%s", len(results), time.Since(started).Round(time.Second), table(results))
}

func (s *soak) run(random *rand.Rand, faultsLeft int, record func(result)) {
	finishWrites, deadline := s.znodes.StartWriter(s, 100*time.Millisecond), time.Now().Add(*timeLimit/2)
	for round := 1; faultsLeft > 0 && time.Now().Before(deadline); round++ {
		p := drawPlan(random, *s.cache.Get(s).Spec.Replicas, faultsLeft)
		faultsLeft -= len(p.strikes)
		s.Logf("round %d: %s", round, p)
		r := s.play(p)
		s.Logf("  recovered in %.1f s with %d wrong values; kept %.1f%%, floor %.1f%%", r.recovery.Seconds(), r.wrong, 100*r.kept, 100*r.floor)
		record(r)
		s.resetBackOff()
	}
	acknowledged, lost := finishWrites()
	s.Logf("%d ZooKeeper writes were acknowledged, and %d of them lost", acknowledged, len(lost))
	assert.Empty(s, lost)
}
