//go:build integration

package integration

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	authSecret = workload + "-auth"
	itemTypes  = "btree kv list map set"
)

func TestAuthentication(t *testing.T) {
	t.Parallel()
	server := rig.StartZooKeeper(t)
	for name, run := range map[string]func(*scene){
		"is closed from the first pod on":             isClosedFromTheStart,
		"follows the list of users":                   followsUsers,
		"locks nobody out for a bad Secret":           survivesBadSecrets,
		"follows a user's own Secret":                 followsOwnSecret,
		"makes its lost Secret again":                 remakesItsSecret,
		"rotates only as fast as the slowest node":    rotatesWithALaggingNode,
		"rotates with an operator that keeps dying":   rotatesAmidDeaths,
		"is switched on and off":                      switchesOnAndOff,
		"is switched on and off with replication":     switchesOnAndOffInGroups,
		"waits for an agent that can check logins":    waitsForANewerAgent,
		"restarts a pod only to revoke in time":       restartsToRevoke,
		"keeps others from changing its znodes":       keepsOthersFromItsZnodes,
		"follows the given credentials for ZooKeeper": followsZooKeeperCredentials,
		"says how to get back into its znodes":        recoversFromLostZooKeeperCredentials,
		"removes its closed znodes":                   removesClosedZnodes,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, server)
			s.playLogins()
			run(s)
			s.kubelet.with(func() {
				assert.Empty(t, slices.Compact(s.kubelet.logins.shutOut), "pods whose credentials did not open the ring")
			})
		})
	}
}

func (s *scene) playLogins() { s.kubelet.with(func() { s.kubelet.logins.known = true }) }

func withUsers(users ...arcusv1.User) func(*arcusv1.ArcusMemcached) {
	return func(c *arcusv1.ArcusMemcached) { c.Spec.Auth = &arcusv1.Auth{Enabled: true, Users: users} }
}

func user(name string, permissions ...arcusv1.Permission) arcusv1.User {
	return arcusv1.User{Name: name, Permissions: permissions}
}

// protected creates the cache named "test" with authentication, and waits for it.
func (s *scene) protected(replicas int32, users ...arcusv1.User) *kube.Cache {
	cache := s.create("test", replicas, withUsers(users...))
	awaitProtected(cache)
	return cache
}

func awaitProtected(cache *kube.Cache) *arcusv1.ArcusMemcached {
	cache.In.Helper()
	cache.Await(arcusv1.ConditionAuthActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
	return cache.AwaitReady()
}

func editAuth(cache *kube.Cache, change func(*arcusv1.Auth)) {
	cache.In.Helper()
	cache.Edit(func(c *arcusv1.ArcusMemcached) { change(c.Spec.Auth) })
}

// usersOf has a line for each user of the status.
func usersOf(cache *arcusv1.ArcusMemcached) (lines []string) {
	for _, u := range cache.Status.Users {
		lines = append(lines, fmt.Sprintf("%s as %s in %s: %t", u.Name, u.Username, u.SecretName, u.InEffect))
	}
	return lines
}

func (s *scene) loginIn(t require.TestingT, secret string) agentapi.Login {
	data := kube.Get(t, s.Namespace, secret, &corev1.Secret{}).Data
	return agentapi.Login{Name: string(data["username"]), Password: string(data["password"])}
}

// agentsFile returns what the pods of a cache mount.
func (s *scene) agentsFile(t require.TestingT, cache string) *agentapi.Auth {
	file, err := agentapi.ParseAuth(kube.Get(t, s.Namespace, cache+"-arcus-mc-auth", &corev1.Secret{}).Data[agentapi.AuthKey])
	require.NoError(t, err)
	return file
}

// putSecret writes one of a user's own.
func (s *scene) putSecret(name string, data map[string]string) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.ID, Name: name}, StringData: data}
	err := admin.Update(s.Context(), secret)
	if client.IgnoreNotFound(err) == nil && err != nil {
		err = admin.Create(s.Context(), secret)
	}
	require.NoError(s, err)
}

func (s *scene) loseAuthSecret() {
	kube.Edit(s.Namespace, authSecret, func(secret *corev1.Secret) { secret.Finalizers = nil })
	s.Kubectl("delete", "secret", authSecret)
}

func (s *scene) awaitRights(login agentapi.Login, want string) {
	s.Helper()
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, want, s.kubelet.rightsOf(login), login.Name) })
}
