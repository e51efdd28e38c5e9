//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// The session is endless, so ARCUS's own scrub after the join never runs.
func TestNoOldValueComesBackWhenANewNodeCrashes(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(2)
	checker := s.application().Check(2000)

	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Replicas = new(int32(3)) })
	s.cache.AwaitReady()
	checker.Refill()

	crashed := s.pod(t, 2)
	newKiller(t, crashed).aim(crashed, "arcus-agent")()
	require.NoError(t, admin.Delete(t.Context(), crashed, client.GracePeriodSeconds(0)))
	rig.Await(t, func(c *assert.CollectT) {
		successor := s.pod(c, 2)
		assert.True(c, successor.UID != crashed.UID && (&fleet.Pod{Object: successor}).Ready())
	})
	s.cache.AwaitReady()

	wrong, kept := checker.Audit()
	assert.Zero(t, len(wrong), "old values, such as %q", wrong[:min(3, len(wrong))])
	assert.Greater(t, kept, 0.3, "the other nodes keep what they own throughout")
}
