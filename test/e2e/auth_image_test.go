//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const imageWithoutSASL = "docker.io/jam2in/arcus-memcached:1.15.0"

func TestAServerWithoutSASLNeverServesACacheWithAuth(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	stranger := s.startStranger()
	s.cache.Create(func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.ZookeeperServers, c.Spec.Image.Name = new(int32(1)), s.ensemble.Servers, imageWithoutSASL
		authenticated(c)
	})
	s.cache.AwaitFault(arcusv1.ReasonNoSASL, "set spec.image.name")
	s.cache.Await(arcusv1.ConditionAuthActive, metav1.ConditionFalse, arcusv1.ReasonNoSASL, "test-arcus-mc-0")
	tried := stranger.tried.sum()
	rig.Await(t, func(c *assert.CollectT) { assert.Greater(c, stranger.tried.sum(), tried+30) })
	assert.Zero(t, stranger.refused.sum()+stranger.admitted.sum(), "nothing has answered")
	assert.Zero(t, s.znodes.Stat(t, cacheList).Cversion, "nothing has entered the ring")
	assert.Equal(t, "0/1", s.cache.Get(t).Status.Ready)

	t.Log("the default image cures it")
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { c.Spec.Image.Name = "" })
	awaitProtected(s.cache)
	s.assertAdmitted(s.cache, s.loginIn("test-arcus-mc"))
	stranger.assertKeptOut()
}

func TestACacheThatKeptAnOldDefaultImageGetsOneWithSASL(t *testing.T) {
	t.Parallel()
	s := withStandaloneZooKeeper(t)
	s.createCache(0, migrating(20, endlessSession))
	serverOf := func(t require.TestingT) string {
		return kube.Get(t, s.Namespace, "test-arcus-mc", &appsv1.StatefulSet{}).Spec.Template.Spec.Containers[0].Image
	}
	newDefault := serverOf(t)
	// This is how an earlier operator has left the StatefulSet.
	asBefore := fmt.Sprintf(`{"spec": {"template": {"metadata": {"annotations": {%q: %q}}}}}`, resources.DefaultImageAnnotation, imageWithoutSASL)
	rig.Await(t, func(c *assert.CollectT) {
		output, err := s.TryKubectl("", "patch", "statefulset/test-arcus-mc", "--patch", asBefore)
		require.NoError(c, err, output)
		assert.Equal(c, imageWithoutSASL, serverOf(c))
	})
	s.scaleTo(1)
	require.Equal(t, imageWithoutSASL, s.pod(t, 0).Spec.Containers[0].Image)
	key := ownKeys(s.cache.Pods(t))[0]
	early := s.holdConnection(s.pod(t, 0), anonymous)
	early.Must("set " + key + " 0 0 4\r\nkept")
	early.Close()

	s.cache.Edit(authenticated)
	awaitProtected(s.cache)
	assert.Equal(t, newDefault, s.pod(t, 0).Spec.Containers[0].Image)
	s.assertRefused(s.cache, anonymous)
	assert.Contains(t, s.holdConnection(s.pod(t, 0), s.loginIn("test-arcus-mc")).Must("get "+key), "kept")
}
