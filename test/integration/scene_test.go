//go:build integration

package integration

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/options"
	"github.com/arcus-operator/arcus-operator/pkg/platform"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	domain    = "arcus.test"
	cacheList = "/arcus/cache_list/test"
	mappings  = "/arcus/cache_server_mapping"
)

// scene is a namespace with an operator, a kubelet and a ZooKeeper chroot of its own.
type scene struct {
	*kube.Namespace
	ensemble zookeeper.Address
	znodes   *rig.Znodes
	kubelet  *kubelet

	options      options.Options
	stopOperator func()
	writes       atomic.Int64
	// intercept sees the requests of the next operator.
	intercept func(http.RoundTripper, *http.Request) (*http.Response, error)
}

func newScene(t *testing.T, zk *rig.ZooKeeper) *scene {
	s := &scene{Namespace: kube.NewNamespace(t, admin), ensemble: zk.Chroot(t), stopOperator: func() {}}
	s.znodes = rig.OpenZnodes(t, s.ensemble, zookeeper.DialDirect)
	s.kubelet = startKubelet(s)
	s.options = sceneOptions(s.ID)
	s.restartOperator()
	t.Cleanup(func() { s.stopOperator() })
	return s
}

func sceneOptions(namespace string) options.Options {
	return options.Options{
		Namespaces: []string{namespace}, MetricsAddress: "0", ProbeAddress: "0",
		AgentImage: "operator:1", MemcachedImage: "arcus:1", ZookeeperImage: "zookeeper:1", CleanupTimeout: time.Hour,
	}
}

// restartOperator runs a new operator with the scene's options.
func (s *scene) restartOperator() { s.runOperator(&kube.Disturbed{}) }

// sendOperatorTo runs a new operator that reaches ZooKeeper through another server than the pods do.
func (s *scene) sendOperatorTo(server *rig.ZooKeeper) {
	s.stopOperator()
	s.kubelet.detour = server.Server
	s.restartOperator()
}

func (s *scene) runOperator(operator *kube.Disturbed) {
	s.stopOperator()
	intercept := s.intercept
	config := kube.Intercept(adminConfig, func(next http.RoundTripper, request *http.Request) (*http.Response, error) {
		if kube.IsWrite(request) {
			s.writes.Add(1)
		}
		if intercept != nil {
			return intercept(next, request)
		}
		return next.RoundTrip(request)
	})
	config.Impersonate.UserName = "system:serviceaccount:arcus-system:arcus-operator"
	cluster := platform.Cluster{Platform: resources.Platform{ClusterDomain: domain}, AgentImage: s.options.AgentImage, Network: s.kubelet}
	s.stopOperator = operator.Run(s.Namespace, config, s.options, cluster)
}

func (s *scene) create(name string, replicas int32, changes ...func(*arcusv1.ArcusMemcached)) *kube.Cache {
	return s.CreateCache(name, func(cache *arcusv1.ArcusMemcached) {
		cache.Spec.Replicas, cache.Spec.ZookeeperServers = &replicas, []string{s.ensemble.String()}
		for _, change := range changes {
			change(cache)
		}
	})
}

// ready creates the cache named "test" and waits for it.
func (s *scene) ready(replicas int32) *kube.Cache {
	cache := s.create("test", replicas)
	cache.AwaitReady()
	return cache
}

func (s *scene) host(ordinal int) string {
	return fmt.Sprintf("test-arcus-mc-%d.test-arcus-mc.%s.svc.%s", ordinal, s.ID, domain)
}
