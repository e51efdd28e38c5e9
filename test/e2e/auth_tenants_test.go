//go:build e2e

package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestTenantsOfOneEnsembleCannotTouchEachOtherBeforeOrAfterARestore(t *testing.T) {
	t.Parallel()
	s := withEnsemble(t, 1, func(z *arcusv1.ArcusZookeeper) { z.Spec.Storage.OnDelete = arcusv1.DeleteVolumes })
	leaks := s.recordForLeaks()
	other := s.CreateCache("other", func(c *arcusv1.ArcusMemcached) {
		c.Spec.Replicas, c.Spec.ZookeeperRef = new(int32(1)), &arcusv1.ZookeeperReference{Name: "zk"}
		mirrored(c)
		authenticated(c)
	})
	s.createCache(1, migrating(20, shortSession), authenticated)
	awaitProtected(s.cache)

	t.Log("users in the znodes from which ARCUS would read them count for nothing, on a node that starts later either")
	intruder := s.plantUser()
	s.scaleTo(2)
	s.assertRefused(s.cache, intruder)
	require.Subset(t, s.tamper(s.znodes, []string{"/arcus_acl_mapping/test"}), []string{
		"set /arcus_acl_mapping/test: <nil>", "create below /arcus_acl_mapping/test: <nil>", "set the ACL of /arcus_acl_mapping/test: <nil>",
		"delete /arcus_acl_mapping/test: <nil>",
	}, "an open znode shows that the attempts can succeed")
	s.assertApart(other)

	s.Apply(backupClaim)
	s.zk.Edit(func(z *arcusv1.ArcusZookeeper) {
		z.Spec.Backup = &arcusv1.Backup{Schedule: "* * * * *", ClaimName: "backups"}
	})
	rig.Await(t, func(c *assert.CollectT) { assert.NotNil(c, s.zk.Get(c).Status.LastBackupTime) })
	s.zk.Delete(client.PropagationPolicy(metav1.DeletePropagationForeground))
	s.zk.AwaitGone()
	s.AwaitGone("data-zk-arcus-zk-0", &corev1.PersistentVolumeClaim{})

	t.Log("one cache loses the credentials that the backup's ACLs name, and the other keeps them")
	lost, binding := s.agentsAuth(t, "test").ZooKeeper[0], s.loginIn("test-arcus-mc")
	s.Kubectl("delete", "secret", "test-arcus-mc-auth")
	s.createEnsemble(1, func(z *arcusv1.ArcusZookeeper) { z.Spec.Restore = &arcusv1.Restore{ClaimName: "backups"} })
	s.zk.AwaitReady()
	s.openZnodes(managedServer)
	require.NotNil(t, s.znodes.Stat(t, "/arcus_acl/planted"), "the backup is what fills the ensemble")
	s.awaitRing(cacheList, 2)
	s.awaitRing("/arcus_repl/cache_list/other", 2)
	s.scaleTo(3)
	s.assertApart(other)
	for _, name := range s.znodesOf("other") {
		assert.Zero(t, s.znodes.Stat(t, name).Aversion, "nobody has had to mend the ACL of %s", name)
	}
	assert.NotContains(t, s.agentsAuth(t, "test").ZooKeeper, lost)
	assert.Empty(t, s.tamper(s.sessionAs(lost), s.znodesOf("test")), "with the lost credentials")
	assert.Equal(t, binding, s.loginIn("test-arcus-mc"), "applications keep theirs")
	leaks.assertNone()
}

func (s *scene) awaitRing(list string, entries int) {
	s.Helper()
	rig.Await(s, func(c *assert.CollectT) { assert.Len(c, s.znodes.List(c, list), entries) })
}

// plantUser writes a user as ARCUS's own tools do.
func (s *scene) plantUser() agentapi.Login {
	login, encode := agentapi.Login{Name: "intruder", Password: "planted"}, base64.StdEncoding.EncodeToString
	verifier := agentapi.NewVerifier(login.Password, "salt")
	for name, data := range map[string]string{
		"/arcus_acl_mapping/test":     "planted",
		"/arcus_acl/planted/intruder": "kv,admin",
		"/arcus_acl/planted/intruder/authPassword": fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s",
			verifier.Iterations, encode([]byte(verifier.Salt)), encode(verifier.StoredKey), encode(verifier.ServerKey)),
	} {
		s.znodes.Add(s, name)
		_, err := s.znodes.Set(name, []byte(data), -1)
		require.NoError(s, err)
	}
	return login
}

func (s *scene) sessionAs(login agentapi.Login) *rig.Znodes {
	session := rig.OpenZnodes(s, s.ensemble, clusternet.DialerIn(cluster.Network, s.ID))
	require.NoError(s, session.AddAuth("digest", []byte(login.Name+":"+login.Password)))
	return session
}

// znodesOf leaves out the list of clients, in which anybody may register.
func (s *scene) znodesOf(cache string) []string {
	own := regexp.MustCompile(`/` + cache + `($|/|-arcus-mc-)`)
	return slices.DeleteFunc(s.allZnodes("/"), func(name string) bool { return !own.MatchString(name) || strings.Contains(name, "/client_list/") })
}

// assertApart tries each cache with the other's credentials, and with none.
func (s *scene) assertApart(other *kube.Cache) {
	s.Helper()
	for _, pair := range []struct {
		owner, neighbour *kube.Cache
		has              []string
	}{
		{s.cache, other, []string{"^/arcus_operator/test/", "^" + cacheList + "/", "^" + mappings + "/.*/test$"}},
		{other, s.cache, []string{"^/arcus_operator/other/", "^/arcus_repl/cache_list/other/", "^/arcus_repl/group_list/other/", "/cache_server_mapping/"}},
	} {
		awaitProtected(pair.owner)
		awaitProtected(pair.neighbour)
		s.assertAdmitted(pair.owner, s.loginIn(pair.owner.Name+"-arcus-mc"))
		neighbour := s.agentsAuth(s, pair.neighbour.Name)
		for _, login := range []agentapi.Login{anonymous, s.loginIn(pair.neighbour.Name + "-arcus-mc"), neighbour.Login} {
			s.assertRefused(pair.owner, login)
		}

		znodes := s.znodesOf(pair.owner.Name)
		for _, kind := range pair.has {
			require.Regexp(s, "(?m)"+kind, strings.Join(znodes, "\n"))
		}
		assert.Empty(s, s.tamper(s.znodes, znodes), "without credentials")
		assert.Empty(s, s.tamper(s.sessionAs(neighbour.ZooKeeper[0]), znodes), "as %s", pair.neighbour.Name)
		s.Logf("%d znodes of %s were tried", len(znodes), pair.owner.Name)
	}
}

// tamper tries every kind of change on each znode, and returns those that no ACL has stopped. A child of a cache list would be a ring entry.
func (s *scene) tamper(session *rig.Znodes, znodes []string) (unstopped []string) {
	for _, name := range znodes {
		note := func(change string, err error) {
			if !errors.Is(err, zk.ErrNoAuth) {
				unstopped = append(unstopped, fmt.Sprintf("%s %s: %v", change, name, err))
			}
		}
		_, err := session.Set(name, []byte("tampered"), -1)
		note("set", err)
		child := name + "/192.0.2.1:11211-intruder"
		if _, err = session.Create(child, nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll)); err == nil {
			require.NoError(s, session.Delete(child, -1))
		}
		note("create below", err)
		_, err = session.SetACL(name, zk.WorldACL(zk.PermAll), -1)
		note("set the ACL of", err)
		// A parent that all caches share lets anybody delete, so there it is the children that hold a znode.
		if err = session.Delete(name, -1); !errors.Is(err, zk.ErrNotEmpty) || slices.Contains(znodes, path.Dir(name)) {
			note("delete", err)
		}
	}
	return unstopped
}
