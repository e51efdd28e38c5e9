//go:build integration

package integration

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

type spec = arcusv1.ArcusMemcachedSpec

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func limited(memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory)}
}

var validMoves = []func(*rand.Rand, *spec){
	func(r *rand.Rand, s *spec) { s.Replicas = new(r.Int32N(4)) },
	func(r *rand.Rand, s *spec) { s.Replicas = new(1 + r.Int32N(3)) },
	func(r *rand.Rand, s *spec) { s.Image.Name = pick(r, "", "arcus:2", "arcus:3") },
	func(r *rand.Rand, s *spec) { s.Configuration.Threads = 1 + r.Int32N(8) },
	func(r *rand.Rand, s *spec) { s.Configuration.Memlimit = pick[int32](r, 50, 100, 400) },
	func(r *rand.Rand, s *spec) { s.Resources.Limits = pick(r, nil, limited("1Gi"), limited("2Gi")) },
	func(r *rand.Rand, s *spec) { s.NetworkPolicy = pick(r, nil, &arcusv1.NetworkPolicy{}) },
	func(r *rand.Rand, s *spec) {
		if s.Replication != nil {
			s.Replication.NodesPerGroup = 2 + r.Int32N(2)
		} else {
			s.Migration = pick(r, nil, &arcusv1.Migration{Enabled: true})
		}
	},
}

// badMoves pass the API server, and lead nowhere.
var badMoves = []func(*spec){
	func(s *spec) { s.Image.Name = "unpullable" },
	func(s *spec) { s.Image.Name = "ipv6-only" },
	func(s *spec) { s.Configuration.Memlimit, s.Resources.Limits = 1<<20, nil },
	func(s *spec) { s.Resources.Limits = limited("20Mi") },
	func(s *spec) { s.Pod.Labels = map[string]string{"not a label": ""} },
	func(s *spec) { s.Pod.PriorityClassName = "missing" },
	func(s *spec) { s.Paused = true },
}

func TestRandomWalksOverSpecsEndAtTheLastValidOne(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	for seed, sort := range []string{"plain", "plain", "migrating", "migrating", "replicated", "replicated", "mirrored"} {
		t.Run(fmt.Sprint(sort, " ", seed), func(t *testing.T) {
			t.Parallel()
			s, random := newSceneFor(t, sort, server), rand.New(rand.NewPCG(kube.WalkSeed(), uint64(seed)))
			s.intercept = (&restartGuard{scene: s}).intercept
			s.restartOperator()
			cache := s.create("test", 2, sorts[sort])
			visited := []spec{cache.AwaitReady().Spec}
			goTo := func(next *spec) { cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec = *next.DeepCopy() }) }

			for range 25 {
				next := visited[len(visited)-1].DeepCopy()
				switch random.IntN(5) {
				case 0:
					pick(random, validMoves...)(random, next)
					pick(random, badMoves...)(next)
				case 1:
					next = new(pick(random, visited...))
					visited = append(visited, *next)
				default:
					pick(random, validMoves...)(random, next)
					visited = append(visited, *next)
				}
				goTo(next)
				s.kubelet.awaitTicks(random.IntN(12))
			}
			last := &visited[len(visited)-1]
			goTo(last)
			cache.AwaitReady()
			s.awaitPresent()
			walked := s.awaitStillState()
			s.kubelet.with(func() { assert.Empty(t, s.kubelet.unregistered) })

			t.Log("a cache that is made from that spec looks the same")
			cache.Delete()
			cache.AwaitGone()
			s.awaitStillState()
			s.CreateCache("test", func(c *arcusv1.ArcusMemcached) { c.Spec = *last }).AwaitReady()
			s.AwaitState(walked, "the walk", s.state)
		})
	}
}
