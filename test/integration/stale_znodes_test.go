//go:build integration

package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// Several ticks of the kubelet, so that a pod's status is ahead of its ring entry.
const observerLag = 300 * time.Millisecond

func TestAnOperatorThatReadsOldZnodesEndsWhereAnUndisturbedOneDoes(t *testing.T) {
	t.Parallel()
	for name, sort := range sorts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ensemble := rig.StartLaggingEnsemble(t, observerLag)
			s := newSceneAtRoot(t, ensemble.Leader)
			check := s.rehearse(sort)
			s.sendOperatorTo(ensemble.Observer)
			new(kube.Disturbed).Play(s.Namespace, s.lifeOfACache(sort), nil, check)
		})
	}
}

func TestAMasterThatOldZnodesShowAsASlaveRestartsLast(t *testing.T) {
	t.Parallel()
	ensemble := rig.StartLaggingEnsemble(t, 0)
	s := newScene(t, ensemble.Leader)
	s.sendOperatorTo(ensemble.Observer)
	cache := s.create("test", 1, replicated)
	cache.AwaitReady()
	assert.Equal(t, "+g0-0 +g0-1", s.kubelet.takeHistory())

	ensemble.Hold(func() {
		s.kubelet.switchOver()
		generation := kube.Get(t, s.Namespace, "test-arcus-mc-g0", &appsv1.StatefulSet{}).Generation
		cache.Edit(moreThreads)
		rig.Await(t, func(c *assert.CollectT) {
			assert.Greater(c, kube.Get(c, s.Namespace, "test-arcus-mc-g0", &appsv1.StatefulSet{}).Status.ObservedGeneration, generation)
		})
		s.kubelet.awaitTicks(20)
	})
	cache.AwaitReady()
	assert.Equal(t, "-g0-0 +g0-0 -g0-1 +g0-1", s.kubelet.takeHistory())
}
