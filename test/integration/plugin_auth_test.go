//go:build integration

package integration

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// withoutSecrets returns kubectl's flag for somebody who has every right that the plugin needs, but none to Secrets.
func (s *scene) withoutSecrets() (flag string) {
	return s.withRightsTo("limited", "memcacheds,zookeepers,pods,pods/portforward,statefulsets")
}

// withRightsTo returns kubectl's flag for a new user. The resources include caches.
func (s *scene) withRightsTo(user, resources string) (flag string) {
	s.Kubectl("create", "role", user, "--verb=get,list,create,patch,delete", "--resource", resources)
	s.Kubectl("create", "rolebinding", user, "--role", user, "--user", user)
	rig.Await(s, func(c *assert.CollectT) {
		_, err := s.TryKubectl("", "auth", "can-i", "list", "memcacheds", "--as", user)
		assert.NoError(c, err)
	})
	return "--as=" + user
}

func rotates(s *scene, run arcus) {
	const reportsSecret = workload + "-user-reports"
	s.playLogins()
	s.putSecret("own", map[string]string{"password": "own password"})
	cache := s.protected(1, user("reports"), ops)
	first := s.loginIn(s, workload)

	output := run.must(s, "rotate", "--user=app", "--overlap=1h", s.withoutSecrets())
	assert.Regexp(s, `^USER +USERNAME +SECRET +FORMER LOGIN\napp +app~2 +test-arcus-mc +good until 2\S+Z\n$`, output)
	second := s.loginIn(s, workload)
	assert.Equal(s, "app~2", second.Name)
	assert.Equal(s, itemTypes, s.kubelet.rightsOf(second))
	assert.Equal(s, itemTypes, s.kubelet.rightsOf(first))
	assert.Equal(s, "reports", s.loginIn(s, reportsSecret).Name)
	assert.EqualValues(s, 3600, *cache.Get(s).Spec.Auth.OverlapSeconds)
	assert.Regexp(s, `
Authentication is active
USER +USERNAME +SECRET +IN EFFECT +FORMER LOGIN +MESSAGE
app +app~2 +test-arcus-mc +true +good until \S+ +-
reports +reports +test-arcus-mc-user-reports +true +- +-
ops +ops +own +true +- +-
$`, run.must(s, "status"))

	assert.Regexp(s, `\napp +app~3 +test-arcus-mc +has ended\nreports +reports~2 +\S+ +has ended\nUser ops keeps its password[^\n]*\n$`,
		run.must(s, "rotate", "test", "--overlap=0"))
	assert.Equal(s, refused, s.kubelet.rightsOf(second))
	assert.Equal(s, itemTypes, s.kubelet.rightsOf(s.loginIn(s, reportsSecret)))

	var report struct{ Users []arcusv1.UserStatus }
	require.NoError(s, json.Unmarshal([]byte(run.must(s, "rotate", "--user", "reports", "-o", "json")), &report))
	assert.Equal(s, []arcusv1.UserStatus{{Name: "reports", Username: "reports~3", SecretName: reportsSecret, InEffect: true}}, report.Users)
}

func refusesRotations(s *scene, run arcus) {
	s.stopOperator()
	cache := s.create("test", 0)
	run.refuses(s, "set spec.auth.enabled first", "rotate")
	cache.Edit(withUsers(ops))
	assert.Contains(s, run.must(s, "status"), "Authentication is not active: the operator has not reported on it")
	asked := cache.Get(s).Generation
	run.refuses(s, `no user "app~2": choose among app, ops`, "rotate", "--user=app~2")
	run.refuses(s, `no user ""`, "rotate", "--user=")
	run.refuses(s, "change it in Secret own", "rotate", "--user=ops", "--overlap=1h")
	for _, overlap := range []string{"7d", "60", "-1s", "500ms", "9000h"} {
		run.refuses(s, "such as 90s, 30m or 24h", "rotate", "--overlap="+overlap)
	}
	run.refuses(s, "--timeout must be", "rotate", "--timeout=0")
	assert.Equal(s, asked, cache.Get(s).Generation)

	run.refuses(s, "after 1s, the operator has not seen the request (check that it runs); the rotation stays in the spec", "rotate", "--timeout=1s")
	run.must(s, "pause")
	run.refuses(s, `run "kubectl arcus resume" first`, "rotate")
}

func switchesOverWithALogin(s *scene, run arcus) {
	s.playLogins()
	cache, tunnels, limited := s.create("test", 1, replicatedByAgents), s.serveTunnels(s.kubelet.serveFront), s.withoutSecrets()
	cache.AwaitReady()
	assert.Contains(s, run.must(s, "switchover", "g0", tunnels, limited), "The master of group g0 has moved")

	cache.Edit(withUsers())
	awaitProtected(cache)
	run.refuses(s, "you need the right to get Secret "+authSecret, "switchover", "g0", tunnels, limited)
	assert.Contains(s, run.must(s, "switchover", "g0", tunnels), "The master of group g0 has moved")

	s.stopOperator()
	s.loseAuthSecret()
	run.refuses(s, "refuses to switch over", "switchover", "g0", tunnels)
}

func cleansUpClosedZnodes(s *scene, run arcus) {
	s.playLogins()
	strand := func(policy metav1.DeletionPropagation) *kube.Cache {
		s.restartOperator()
		cache := s.protected(1)
		s.stopOperator()
		cache.Delete(client.PropagationPolicy(policy))
		return cache
	}
	released, limited := "Secret "+s.ID+"/"+authSecret+" released\n", s.withoutSecrets()
	awaitAllGone := func() {
		s.Cache("test").AwaitGone()
		s.AwaitGone(authSecret, &corev1.Secret{})
		s.awaitStillState()
	}

	strand(metav1.DeletePropagationForeground)
	run.refuses(s, "you need the right to get Secret "+authSecret, "cleanup", limited)
	assert.Contains(s, run.must(s, "cleanup"), released)
	assert.Equal(s, bareTree, s.znodes.Leaves(s, "/"))
	awaitAllGone()
	assert.Contains(s, run.must(s, "cleanup", limited), "warning: without the right to list Secrets")

	s.Log("somebody has taken the finalizer off the cache, and the Secret is left")
	for _, args := range [][]string{{"cleanup"}, {"cleanup", "amc/test"}} {
		s.Kubectl("create", "secret", "generic", authSecret)
		kube.Edit(s.Namespace, authSecret, func(secret *corev1.Secret) {
			secret.Finalizers = []string{arcusv1.CredentialsFinalizer}
			secret.Labels = map[string]string{resources.AppLabel: resources.MemcachedApp, resources.InstanceLabel: "test"}
		})
		s.Kubectl("delete", "secret", authSecret, "--wait=false")
		run.refuses(s, "not found", "cleanup", "zk/test")
		assert.Equal(s, released, run.must(s, args...))
		awaitAllGone()
	}
	run.refuses(s, `"test" not found`, "cleanup", "test")

	s.Log("a cache that is in use keeps its finalizer")
	s.restartOperator()
	cache := s.protected(1)
	s.stopOperator()
	assert.Contains(s, run.must(s, "cleanup"), "Nothing waits")
	cache.Delete()
	s.loseAuthSecret()
	run.refuses(s, "restore that, or have the znode opened; to leave the znodes, pass --keep-znodes", "cleanup")
	run.must(s, "cleanup", "--keep-znodes")
	awaitAllGone()
}

// No pod of an ArcusZookeeper runs here, so a tunnel leads from its Service to a server of the test's own.
func cleansUpAsSuperUser(s *scene, run arcus) {
	s.stopOperator()
	server, address := rig.StartZooKeeper(s), resources.ZookeeperAddress("zk", s.ID, domain)
	service, _, _ := strings.Cut(address.Servers[0], ".")
	s.Ensemble("zk").Create(func(*arcusv1.ArcusZookeeper) {})
	s.Kubectl("create", "service", "clusterip", service, "--clusterip=None")
	s.Apply(`
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: zk, labels: {kubernetes.io/service-name: ` + service + `}}
addressType: IPv4
endpoints: [{addresses: [192.0.2.1], targetRef: {kind: Pod, name: zk-arcus-zk-0}}]`)
	tunnels := s.serveTunnels(func(_, _ string, stream io.ReadWriter) { s.splice(stream, stream, server.Server) })

	lost := &agentapi.Auth{ZooKeeper: []agentapi.Login{{Name: "cache", Password: "lost"}}, ClosesZnodes: true}
	session, err := zookeeper.Target{
		Address: server.Address(), Dial: zookeeper.DialDirect, Access: func() zookeeper.Access { return registry.AccessFor(lost, true) },
	}.Open(s.Context())
	require.NoError(s, err)
	defer session.Close()
	claim := registry.Claim{Service: registry.Service{Session: session, Code: "test"}, Owner: arcusv1.ZnodeOwner(client.ObjectKey{Namespace: s.ID, Name: "test"})}
	_, err = claim.Register(s.Context(), []registry.Node{{Name: s.host(0) + ":11211"}})
	require.NoError(s, err)
	cache := s.create("test", 0, withUsers(), func(c *arcusv1.ArcusMemcached) {
		c.Spec.ZookeeperServers, c.Spec.ZookeeperRef = nil, &arcusv1.ZookeeperReference{Name: "zk"}
		c.Finalizers, c.Annotations = []string{arcusv1.UnregisterFinalizer}, map[string]string{arcusv1.RegisteredAnnotation: address.String()}
	})
	cache.Delete()

	run.refuses(s, "the password of the ensemble's super user cannot be read", "cleanup", tunnels)
	s.putSecret("zk-arcus-zk", map[string]string{resources.PasswordKey: rig.SuperPassword})
	run.must(s, "cleanup", tunnels)
	cache.AwaitGone()
	assert.Equal(s, bareTree[:3], rig.OpenZnodes(s, server.Address(), zookeeper.DialDirect).Leaves(s, "/arcus"))
}
