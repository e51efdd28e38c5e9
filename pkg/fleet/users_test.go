package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

func TestACacheUsesAnEnsembleUnderAnyOfItsNames(t *testing.T) {
	ensemble := &arcusv1.ArcusZookeeper{ObjectMeta: metav1.ObjectMeta{Namespace: "infra", Name: "zk"}}
	for _, test := range []struct {
		namespace, servers string
		uses               bool
	}{
		{"shop", "zk-arcus-zk-client.infra", true},
		{"shop", "other:2181, ZK-arcus-zk-client.infra.svc:2181/shop", true},
		{"shop", "zk-arcus-zk-0.zk-arcus-zk.infra.svc.any.domain.", true},
		{"infra", "zk-arcus-zk-1.zk-arcus-zk", true},
		{"infra", "zk-arcus-zk-client", true},
		{"shop", "zk-arcus-zk-client", false},
		{"infra", "zk-arcus-zk-client.shop", false},
		{"shop", "zk-2-arcus-zk-client.infra", false},
		{"shop", "zk-arcus-zk-client.infra.example.com", false},
	} {
		cache := &arcusv1.ArcusMemcached{ObjectMeta: metav1.ObjectMeta{Namespace: test.namespace, Name: "zk"}}
		cache.Spec.ZookeeperServers = []string{test.servers}
		assert.Equal(t, test.uses, Uses(cache, ensemble), test)
	}

	moving := &arcusv1.ArcusMemcached{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "zk"}}
	assert.False(t, Uses(moving, ensemble), "its own ensemble only has the same name")
	moving.Annotations = map[string]string{arcusv1.RegisteredAnnotation: "new:2181 zk-arcus-zk-client.infra:2181"}
	assert.True(t, Uses(moving, ensemble))
}

func TestAClaimShowsUseUnlessTheCacheServesElsewhere(t *testing.T) {
	const own = "ArcusMemcached shop/cache"
	serving := func(*arcusv1.ArcusMemcached) {}
	down := func(c *arcusv1.ArcusMemcached) { c.Status.Conditions[0].Status = metav1.ConditionFalse }
	for name, test := range map[string]struct {
		state       func(*arcusv1.ArcusMemcached)
		host, owner string
		uses        bool
	}{
		"a node in the ring":    {serving, "cache-arcus-mc-0.cache-arcus-mc.shop.svc.arcus.test", "", true},
		"a copied claim":        {serving, "cache-arcus-mc-0.cache-arcus-mc.other.svc.arcus.test", own, false},
		"every node down":       {down, "other", own, true},
		"a namesake's claim":    {down, "other", "ArcusMemcached other/cache", false},
		"just scaled to zero":   {func(c *arcusv1.ArcusMemcached) { c.Spec.Replicas = new(int32(0)) }, "other", own, true},
		"just asked to go away": {func(c *arcusv1.ArcusMemcached) { c.DeletionTimestamp = new(metav1.Now()) }, "other", own, true},
	} {
		cache := &arcusv1.ArcusMemcached{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "cache"}}
		cache.Status.Conditions = []metav1.Condition{{Type: arcusv1.ConditionAvailable, Status: metav1.ConditionTrue}}
		test.state(cache)
		ring := []registry.Entry{registry.Entry("10.0.0.1:11211-" + test.host)}
		assert.Equal(t, test.uses, ShowsUse(cache, ring, test.owner, "arcus.test"), name)
	}
}
