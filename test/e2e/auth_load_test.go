//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestAPlainCacheAdmitsOnlyItsUsersThroughEveryChange(t *testing.T) {
	t.Parallel()
	admitsOnlyItsUsers(t, 2, migrating(20, endlessSession), func(app *boundApplication) {
		pod := app.pod(t, 0)
		app.awaitRejoin(newKiller(t, pod).aim(pod, "memcached"))
		awaitProtected(app.cache)
		app.auditKeeping(0.25, "a crash of one of two servers")
		app.refill()
	})
}

func TestAReplicatedCacheAdmitsOnlyItsUsersThroughEveryChange(t *testing.T) {
	t.Parallel()
	admitsOnlyItsUsers(t, 1, mirroredAndMigrating, func(app *boundApplication) {
		killer := newKiller(t, app.master(0))
		for _, process := range []string{"memcached", "arcus-agent"} {
			master := app.master(0)
			killer.aim(master, process)()
			kube.AwaitDemoted(app.cache, master.Name)
			app.audit("a failover from a killed " + process)
		}
	})
}

func mirroredAndMigrating(c *arcusv1.ArcusMemcached) {
	mirrored(c)
	migrating(64, endlessSession)(c)
}

func admitsOnlyItsUsers(t *testing.T, replicas int, topology func(*arcusv1.ArcusMemcached), crash func(*boundApplication)) {
	s := withStandaloneZooKeeper(t).nameZooKeeperInFull()
	leaks, stranger, failedLogins := s.recordForLeaks(), s.startStranger(), s.watchFailedLogins()
	s.createCache(int32(replicas), topology, authenticated)
	awaitProtected(s.cache)
	app := s.startBoundApplication()

	first := app.rotate(1)
	s.rollAll()
	app.audit("a rolling update")
	crash(app)
	s.scaleTo(replicas + 1)
	app.audit("scaling out")
	second := app.rotate(2)
	app.undisturbedBy("the end of the overlap", s.endOverlap)
	s.scaleTo(replicas)
	app.audit("scaling in")

	app.report()
	failedLogins.assertNone()
	stranger.assertKeptOut()

	t.Log("the former credentials are refused, which the nodes and the Java client count")
	s.assertRefused(s.cache, first)
	s.assertRefused(s.cache, second)
	assert.Equal(t, 2*len(s.cache.Pods(t)), failedLogins.count())
	if app.java != nil {
		app.java.Restart(second.Name, second.Password)
		rig.Await(t, func(c *assert.CollectT) {
			_, refused := app.java.Logins()
			assert.Positive(c, refused)
		})
		app.restart()
	}
	leaks.assertNone()
}

// rotate moves the application to new credentials, and returns those that it had.
func (a *boundApplication) rotate(round int) (former agentapi.Login) {
	former, before, what := *a.login.Load(), a.agentsAuth(a, "test"), fmt.Sprint("rotation ", round)
	a.undisturbedBy(what, func() {
		user := a.changeUsers(what, func(auth *arcusv1.Auth) { auth.Rotation = what })[0]
		next := a.loginIn(user.SecretName)
		require.Equal(a, fmt.Sprint("app~", round+1), next.Name)
		assert.Equal(a, next.Name, user.Username)
		assert.NotEqual(a, former.Password, next.Password)
		assert.NotNil(a, user.FormerUntil)
		a.assertAdmitted(a.cache, former)
		a.awaitWrites()
		a.restart()
	})
	after := a.agentsAuth(a, "test")
	assert.NotEqual(a, before.Login.Password, after.Login.Password)
	assert.NotContains(a, after.ZooKeeper, before.ZooKeeper[0])
	return former
}

// endOverlap lets the overlap run out soon, and waits until no former login is left, of the internal user either.
func (s *scene) endOverlap() {
	const defaultOverlap = 24 * time.Hour
	since := s.cache.Get(s).Status.Users[0].FormerUntil.Add(-defaultOverlap)
	overlap := time.Since(since).Truncate(time.Second) + 10*time.Second
	s.editAuth(func(auth *arcusv1.Auth) { auth.OverlapSeconds = new(int32(overlap.Seconds())) })
	rig.Await(s, func(c *assert.CollectT) { assert.Nil(c, s.cache.Get(c).Status.Users[0].FormerUntil) })
	assert.GreaterOrEqual(s, time.Since(since), overlap)

	rig.Await(s, func(c *assert.CollectT) {
		auth := s.agentsAuth(c, "test")
		require.Len(c, auth.Users, 2)
		for _, pod := range s.cache.Pods(c) {
			status := s.authStatus(c, pod.Name)
			assert.Equal(c, auth.Revision, status.Applied)
			assert.Zero(c, status.Lingering)
		}
	})
}
