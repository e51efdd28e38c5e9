//go:build integration

package integration

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// sorts are the ways to run a cache that take different paths through the controller.
var sorts = map[string]func(*arcusv1.ArcusMemcached){
	"plain": func(*arcusv1.ArcusMemcached) {}, "migrating": migrating, "replicated": replicated, "mirrored": replicated, "single": groupsOfOne,
}

// newSceneFor gives a migrating cache an ensemble without a chroot. Agents replicate the mirrored and the single.
func newSceneFor(t *testing.T, sort string, shared *rig.ZooKeeper) *scene {
	if sort != "migrating" {
		s := newScene(t, shared)
		s.kubelet.with(func() { s.kubelet.agentsReplicate = sort == "mirrored" || sort == "single" })
		return s
	}
	return newSceneAtRoot(t, rig.StartZooKeeper(t))
}

func newSceneAtRoot(t *testing.T, own *rig.ZooKeeper) *scene {
	s := newScene(t, own)
	s.kubelet.with(func() { s.ensemble.Chroot, s.znodes.Chroot = "", "" })
	return s
}

var (
	playedIP = regexp.MustCompile(`127\.1\.\d+\.\d+`)
	// Which member leads is chance, and so is the rest of what is said about it.
	roles = regexp.MustCompile(`\^[MS]\^|(?m)^ *(- )?(master: )?test-arcus-mc-g\d-\d\n`)
)

// state has the objects, what the pods were made from, and each znode of the service with its data.
func (s *scene) state(t require.TestingT) string {
	var lines []string
	for _, pod := range s.Cache("test").Pods(t) {
		lines = append(lines, fmt.Sprint(pod.Name, pod.Annotations[resources.RestartHashAnnotation], pod.Annotations[resources.TuningAnnotation]))
	}
	for _, leaf := range s.znodes.Leaves(t, "/") {
		if data, _, _ := s.znodes.Get(s.znodes.Chroot + leaf); strings.Contains(leaf, "/test") {
			lines = append(lines, roles.ReplaceAllString(playedIP.ReplaceAllString(leaf, "IP"), "^")+" "+string(data))
		}
	}
	slices.Sort(lines)
	return roles.ReplaceAllString(s.Snapshot(t), "") + strings.Join(lines, "\n")
}

func (s *scene) lifeOfACache(sort func(*arcusv1.ArcusMemcached)) []kube.Step {
	cache := s.Cache("test")
	edit := func(change func(*arcusv1.ArcusMemcached)) func() {
		return func() {
			cache.Edit(change)
			cache.AwaitReady()
		}
	}
	return []kube.Step{
		{Name: "create", Do: func() { s.create("test", 1, sort).AwaitReady() }},
		{Name: "grow", Do: edit(func(c *arcusv1.ArcusMemcached) {
			c.Spec.Replicas, c.Spec.NetworkPolicy = new(int32(2)), &arcusv1.NetworkPolicy{}
		})},
		{Name: "shrink and retune", Do: edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Replicas, c.Spec.Configuration.Memlimit = new(int32(1)), 50 })},
		{Name: "update", Do: edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Configuration.Threads, c.Spec.NetworkPolicy = 8, nil })},
		{Name: "delete", Do: func() {
			cache.Delete()
			cache.AwaitGone()
		}},
	}
}

// awaitPresent waits until the operator has seen a resource that is made now.
func (s *scene) awaitPresent() {
	marker := s.create("marker", 0)
	marker.AwaitReady()
	marker.Delete()
	marker.AwaitGone()
}

// rehearse lives through a cache's life undisturbed, and returns a check that a step has ended as it did then.
func (s *scene) rehearse(sort func(*arcusv1.ArcusMemcached)) (check func(step string)) {
	states, histories := map[string]string{}, map[string]string{}
	new(kube.Disturbed).Play(s.Namespace, s.lifeOfACache(sort), nil, func(step string) {
		s.awaitPresent()
		states[step], histories[step] = s.awaitStillState(), s.kubelet.takeHistory()
	})
	return func(step string) {
		s.AwaitState(states[step], step, s.state)
		assert.Equal(s, histories[step], s.kubelet.takeHistory(), "joins and leaves after %s", step)
		histories[step] = ""
		s.kubelet.with(func() { assert.Empty(s, s.kubelet.unregistered) })
	}
}

func TestADisturbedOperatorEndsWhereAnUndisturbedOneDoes(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	for name, sort := range sorts {
		for disturbance, operator := range map[string]*kube.Disturbed{"dies at each write": {Mayfly: true}, "has stale reads": {Stale: kube.NewStaleReads(1)}} {
			t.Run(name+" "+disturbance, func(t *testing.T) {
				t.Parallel()
				s := newSceneFor(t, name, server)
				check := s.rehearse(sort)
				s.runOperator(operator)
				operator.Play(s.Namespace, s.lifeOfACache(sort), s.awaitPresent, check)
				if all, atZookeeper := operator.Deaths(); operator.Mayfly {
					t.Logf("it died at %d writes, of which %d went to ZooKeeper", all, atZookeeper)
					assert.Greater(t, min(all-atZookeeper, atZookeeper), 15)
				}
			})
		}
	}
}

// awaitStillState waits until the garbage collector has done its part too.
func (s *scene) awaitStillState() (state string) {
	rig.Await(s, func(c *assert.CollectT) {
		if state = s.state(c); !strings.Contains(state, "ArcusMemcached test:") {
			assert.NotContains(c, state, "test-arcus-mc:")
		}
		assert.NotContains(c, state, "marker")
	})
	return state
}
