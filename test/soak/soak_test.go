//go:build e2e

// Package soak does one fault after another to a cache and its ensemble under load. It signals processes and enters
// network namespaces, so it runs only on the local cluster.
package soak

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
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
	faultCount = flag.Int("faults", 200, "how many faults to cause")
	timeLimit  = flag.Duration("for", time.Hour, "when to stop, if that is sooner")
	seed       = flag.Uint64("seed", 1, "chooses the faults and their victims")
)

const cacheList = "/arcus/cache_list/test"

type soak struct {
	*kube.Namespace
	home   *kube.Namespace
	cache  *kube.Cache
	zk     *kube.Ensemble
	znodes *rig.Znodes
	random *rand.Rand
}

func start(t *testing.T) *soak {
	require.NotEmpty(t, os.Getenv("STATE"), "run this with make soak")
	admin := kube.Connect(t)

	s := &soak{Namespace: kube.NewNamespace(t, admin), home: &kube.Namespace{TB: t, Client: admin, ID: "arcus-system"}, random: rand.New(rand.NewPCG(*seed, 0))}
	s.zk = s.Ensemble("test")
	s.cache = s.CreateCache("test", func(c *arcusv1.ArcusMemcached) {
		c.Spec.Migration, c.Spec.Configuration.SessionTimeoutSeconds = &arcusv1.Migration{Enabled: true}, 10
	})
	s.cache.AwaitReady()
	s.znodes = rig.OpenZnodes(t, zookeeper.Address{Servers: []string{s.zk.AwaitReady().Status.ConnectString}}, zookeeper.DialDirect)
	return s
}

// tally is the outcome of all faults of one sort.
type tally struct {
	recoveries []time.Duration
	wrong      int
}

func TestSoak(t *testing.T) {
	s := start(t)
	checker := traffic.Follow(t, s.znodes, cacheList, zookeeper.DialDirect).Check(1000)
	finishWrites := s.znodes.StartWriter(t, 100*time.Millisecond)
	tallies, survived, started := map[string]*tally{}, 0, time.Now()
	// This also runs when a fault is not recovered from, which ends the test.
	defer func() {
		t.Logf("%d faults survived in %s\n%s", survived, time.Since(started).Round(time.Second), table(tallies))
	}()

	for seen := map[string]bool{}; survived < *faultCount && time.Since(started) < *timeLimit; survived++ {
		fault := s.choose()
		victim := fault.victim(s)
		t.Logf("fault %d: %s: %s", survived+1, fault.name, victim.Name)
		over := fault.cause(s, victim)
		s.awaitRecovery(fault.needsOperator)
		if tallies[fault.name] == nil {
			tallies[fault.name] = &tally{}
		}
		tally := tallies[fault.name]
		tally.recoveries = append(tally.recoveries, time.Since(over))

		checker.AwaitWrites(200)
		wrong, _ := checker.Audit()
		for _, value := range wrong {
			if key, _, _ := strings.Cut(value, " "); !seen[key] {
				seen[key] = true
				tally.wrong++
				t.Error(value)
			}
		}
		s.resetBackOff()
	}
	acknowledged, lost := finishWrites()
	t.Logf("%d ZooKeeper writes were acknowledged, and %d of them lost", acknowledged, len(lost))
	assert.Empty(t, lost)
}

func table(tallies map[string]*tally) string {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "fault\tcount\twrong values\tmedian recovery\tlongest")
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		times := slices.Sorted(slices.Values(tallies[name].recoveries))
		fmt.Fprintf(out, "%s\t%d\t%d\t%.1f s\t%.1f s\n", name, len(times), tallies[name].wrong, times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
	}
	_ = out.Flush()
	return text.String()
}
