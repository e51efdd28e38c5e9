//go:build integration

package router

import (
	"context"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	unauthorized = "CLIENT_ERROR unauthorized\r\n"
	loginFailure = "CLIENT_ERROR authentication failure\r\n"
)

// guarded is a scene with users and TLS, whose nodes check logins too.
type guarded struct {
	*scene
	secret routed.TLS
}

func newGuarded(t *testing.T, users *routed.Users) guarded {
	t.Parallel()
	return guardedBy(t, users)
}

func guardedBy(t *testing.T, users *routed.Users) guarded {
	secret := routed.NewTLS(t)
	return guarded{sceneOf(t, routed.Options{Nodes: 2, Users: users}, secret.ClientFlags()...), secret}
}

// apply returns when the nodes and the router go by the users as they are now.
func (g guarded) apply() {
	g.Helper()
	g.Users.Publish()
	for _, n := range g.All {
		n.AwaitCurrent()
	}
	g.router.Await(func(t *assert.CollectT, status *agentapi.RouterStatus) {
		assert.Equal(t, agentapi.AuthStatus{Seen: g.Users.Revision, Applied: g.Users.Revision, Required: g.Users.Required}, status.Auth)
	})
}

// awaitNoLingering waits until no node has a connection for whose sake it would be restarted.
func (g guarded) awaitNoLingering() {
	g.Helper()
	for _, n := range g.All {
		rig.Await(g, func(t *assert.CollectT) { assert.Zero(t, n.Status(t).Auth.Lingering) })
	}
}

func (g guarded) stranger() client { return g.connectTLS(g.secret.Trust()) }

func (c client) logIn(user, password string) error {
	connect := func(context.Context, string) (net.Conn, error) { return unclosable{c.socket}, nil }
	_, err := arcus.Dialer{Connect: connect, Login: arcus.LoginAs(user, password)}.Dial(c.t.Context(), "router:11211")
	return err
}

type unclosable struct{ net.Conn }

func (unclosable) Close() error { return nil }

func textLogin(user, password string) string { return set("auth", user+" "+password) }

func (g guarded) bySCRAM(user string) client {
	c := g.stranger()
	require.NoError(g, c.logIn(user, routed.Password(user)))
	return c
}

func (g guarded) byText(user string) client {
	c := g.stranger()
	c.expect(textLogin(user, routed.Password(user)), stored)
	return c
}

func (g guarded) byCertificate(user string) client {
	c := g.connectTLS(g.secret.Trust(g.secret.Client(user, time.Hour)))
	c.expect("ready\r\n", "READY\r\n")
	return c
}

// inEachWay returns a user's connections by how they have logged in.
func (g guarded) inEachWay(user string) map[string]client {
	return map[string]client{"SCRAM": g.bySCRAM(user), "text": g.byText(user), "certificate": g.byCertificate(user)}
}

func (g guarded) assertLoginIsNotStored() {
	g.Helper()
	g.bySCRAM("app").expect(get("auth"), end)
	assert.NotContains(g, g.router.Log(), routed.Password(""))
}

func TestEachWayToLogInGivesTheUsersPermissions(t *testing.T) {
	itemTypes, permissions := routed.AllPermissions[:5], map[string][]string{"app": {"kv"}}
	for _, permission := range routed.AllPermissions {
		permissions[permission] = []string{permission}
	}
	g := newGuarded(t, routed.NewUsers(t, permissions))
	allowedTo := map[string][]string{
		get("a", "b", "c"): {"kv"}, get("arcus:x"): {"kv"}, set("k", "flush_all"): {"kv"}, listing("mget", "", "a", "b"): {"kv"}, "incr n 1\r\n": {"kv"},
		"lop insert l 0 1\r\nx\r\n": {"list"}, "sop exist s 1\r\nx\r\n": {"set"}, "mop get m 0 0\r\n": {"map"}, "bop count b 0..9\r\n": {"btree"},
		"delete d\r\n": itemTypes, "getattr a\r\n": {"attr"}, "flush_prefix p\r\n": {"flush"},
	}
	for _, user := range routed.AllPermissions {
		for way, c := range g.inEachWay(user) {
			for request, allowed := range allowedTo {
				reply := c.ask(request)
				assert.NotContains(t, reply, "SERVER_ERROR")
				assert.Equal(t, slices.Contains(allowed, user), reply+"\r\n" != unauthorized, "%q as %s by %s got %q", request, user, way, reply)
			}
			assert.Regexp(t, "^CLIENT_ERROR ", c.ask("config memlimit\r\n"))
			assert.Regexp(t, "^STAT ", c.ask("stats\r\n"))
		}
	}
	// PHP logs in again on a connection that it has kept.
	kept := g.byText("app")
	kept.expect(set("k", "x")+textLogin("app", routed.Password("app")), stored+stored)
	kept.expect(textLogin("list", routed.Password("list"))+get("k"), stored+unauthorized)
	assert.GreaterOrEqual(t, g.count(`logins_total{result="ok"}`), 2*len(routed.AllPermissions))
	g.assertLoginIsNotStored()
}

func TestStrangersGetNothingAndAreClosed(t *testing.T) {
	g := guardedBy(t, routed.NewUsers(t, map[string][]string{"app": {"kv", "flush"}}))
	member, silent, unshaken := g.byText("app"), g.stranger(), g.connect()
	hits := member.store("private")
	g.connectTo(g.All[0].Address).expect(get("private"), unauthorized)

	failed := []client{silent, g.byCertificate("nobody"), g.byCertificate(agentapi.InternalUser), g.byCertificate("")}
	for _, login := range [][2]string{{"app", "wrong"}, {"nobody", routed.Password("app")}, {"app", routed.Password("app") + "x"}} {
		scram, text := g.stranger(), g.stranger()
		require.Error(t, scram.logIn(login[0], login[1]))
		text.expect(textLogin(login[0], login[1]), loginFailure)
		failed = append(failed, scram, text)
	}
	assert.Equal(t, 6, g.count(`logins_total{result="refused"}`))
	for _, c := range failed {
		c.expect(get("private")+"flush_all\r\ndelete private\r\nstats\r\nappend private 0 0 1\r\nx\r\n", strings.Repeat(unauthorized, 5))
		assert.Regexp(t, "^VERSION ", c.ask("version\r\n"))
	}
	// What comes behind a login in the same packet has its rights, and no more.
	g.stranger().expect(textLogin("app", routed.Password("app"))+get("private"), stored+hits)
	g.stranger().expect(textLogin("app", "wrong")+get("private"), loginFailure+unauthorized)

	t.Parallel() // Only now, so that the 30 s for which a stranger may stay pass while the other tests run.
	for _, c := range append(failed, unshaken) {
		assert.NotContains(t, c.Rest(), "private")
	}
	member.expect(get("private"), hits)
	g.assertLoginIsNotStored()
}

func TestConnectionsFollowChangesOfTheirUsers(t *testing.T) {
	g := newGuarded(t, routed.NewUsers(t, map[string][]string{"app": {"kv"}, "removed": {"kv"}, "narrowed": {"kv", "list"}, "rotated": {"kv"}}))
	w := startWorker(g.bySCRAM("app"), "worker")
	removed, narrowed, rotated := g.inEachWay("removed"), g.inEachWay("narrowed"), g.inEachWay("rotated")

	g.Users.Remove("removed")
	g.Users.User("narrowed").Permissions = []string{"list"}
	g.Users.Remove("rotated")
	g.Users.Add("rotated.2", "rotated", "kv")
	g.apply()
	for way := range removed {
		assert.Empty(t, removed[way].Rest(), way)
		narrowed[way].expect(get("k")+"lop get l 0\r\n", unauthorized+"NOT_FOUND\r\n")
	}
	assert.Empty(t, rotated["SCRAM"].Rest()+rotated["text"].Rest())
	rotated["certificate"].store("outlasts")
	g.byText("rotated.2").store("new")
	g.awaitEnded("login", 5)
	require.Error(t, g.stranger().logIn("removed", routed.Password("removed")))
	g.stranger().expect(textLogin("removed", routed.Password("removed")), loginFailure)
	g.byCertificate("removed").expect(get("k"), unauthorized)

	// A file that cannot be read lets nobody in, and puts nobody out.
	g.Users.Write(map[string][]byte{agentapi.AuthKey: []byte("{")})
	g.router.Await(func(t *assert.CollectT, status *agentapi.RouterStatus) { assert.NotEmpty(t, status.Auth.Failure) })
	g.stranger().expect(get("k"), unauthorized)
	g.bySCRAM("app").store("k")
	g.apply()
	w.awaitRounds(2)
}

func TestTheInternalLoginIsRotatedUnderLoad(t *testing.T) {
	g := newGuarded(t, routed.NewUsers(t, map[string][]string{"app": {"kv"}}))
	w := startWorker(g.bySCRAM("app"), "worker")
	next := g.Users.Add(agentapi.InternalUser+".2", "", routed.AllPermissions...)
	g.apply()
	g.Users.Login = next
	g.apply()
	g.Users.Remove(agentapi.InternalUser)
	g.apply()
	g.awaitNoLingering()
	w.awaitRounds(2)
	w.stop()

	joined := g.StartNode()
	g.awaitNodes(3, 0)
	g.bySCRAM("app").store(g.KeysOf(joined.Address, 1)...)
	assert.Zero(t, g.count("failed_requests_total"))
}

func TestAnonymousClientsAreServedUntilLoginsAreRequired(t *testing.T) {
	users := routed.NewUsers(t, map[string][]string{"app": {"kv"}})
	users.Required = false
	users.Publish()
	g := newGuarded(t, users)
	anonymous := g.stranger()
	anonymous.expect(set("first", "two words")+get("first")+"lop get l 0\r\n", stored+hit("first", "two words")+end+"NOT_FOUND\r\n")
	members := g.inEachWay("app")
	g.stranger().expect("ready\r\n"+textLogin("app", routed.Password("app")), "READY\r\n"+stored)
	g.assertLoginIsNotStored()
	w := startWorker(g.byText("app"), "worker")

	users.Required = true
	g.apply()
	if reply, err := anonymous.Ask("get first"); err == nil {
		assert.Equal(t, []string{strings.TrimSpace(unauthorized)}, reply)
	}
	g.stranger().expect(get("first"), unauthorized)
	for _, c := range members {
		c.expect(get("first")+"lop get l 0\r\n", hit("first", "two words")+end+unauthorized)
	}
	g.awaitNoLingering()
	w.awaitRounds(2)
	assert.Zero(t, g.count("failed_requests_total"))
}
