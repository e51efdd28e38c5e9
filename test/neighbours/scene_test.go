//go:build e2e

package neighbours

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// scene is a restricted namespace with room for a cache and an ensemble, both named "test". The test's own connections
// come from the node, which no NetworkPolicy keeps out.
type scene struct {
	*kube.Namespace
	cache *kube.Cache
	zk    *kube.Ensemble
}

func newScene(t testing.TB) *scene {
	s := &scene{Namespace: kube.NewNamespace(t, admin)}
	s.cache, s.zk = s.Cache("test"), s.Ensemble("test")
	t.Cleanup(func() {
		if !t.Failed() {
			s.Kubectl("delete", "memcacheds", "--all")
		}
	})
	return s
}

// onlyHello admits the example application and no other client.
func onlyHello() *arcusv1.NetworkPolicy {
	return &arcusv1.NetworkPolicy{From: []networkingv1.NetworkPolicyPeer{
		{PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "hello"}}},
	}}
}

// migrate has a cache keep its keys. Its sessions are so long that none expires on a busy machine.
func migrate(c *arcusv1.ArcusMemcached) {
	c.Spec.Migration, c.Spec.Configuration.SessionTimeoutSeconds = &arcusv1.Migration{Enabled: true}, 2000
}

// awaitStart gives the ensemble and the cache a wait each: on a busy machine, pulling and starting both outlasts one.
func (s *scene) awaitStart() {
	s.Helper()
	s.zk.AwaitReady()
	s.cache.AwaitReady()
}

func (s *scene) openZnodes() *rig.Znodes {
	address, err := zookeeper.ParseAddress(s.zk.AwaitReady().Status.ConnectString)
	require.NoError(s, err)
	return rig.OpenZnodes(s, address, zookeeper.DialDirect)
}

func (s *scene) application() *traffic.Cluster {
	application := traffic.Follow(s, s.openZnodes(), "/arcus/cache_list/test", zookeeper.DialDirect)
	application.DialTimeout = 10 * time.Second // The machine may be busy.
	return application
}

func (s *scene) example(name string) string {
	manifest, err := os.ReadFile(root + "examples/" + name)
	require.NoError(s, err)
	return string(manifest)
}
