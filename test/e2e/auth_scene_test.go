//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

const unauthorized = "CLIENT_ERROR unauthorized"

func authenticated(c *arcusv1.ArcusMemcached) { c.Spec.Auth = &arcusv1.Auth{Enabled: true} }

// podNetwork reaches pods at their own addresses under hack/cluster, as other pods do. Elsewhere it has to use tunnels, which arrive on loopback.
func podNetwork() clusternet.Network {
	if os.Getenv("CLUSTER") == "" {
		return cluster.Network
	}
	return clusternet.Direct{ClusterDomain: cluster.ClusterDomain}
}

func (s *scene) editAuth(change func(*arcusv1.Auth)) {
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) { change(c.Spec.Auth) })
}

func awaitProtected(cache *kube.Cache) {
	cache.In.Helper()
	cache.Await(arcusv1.ConditionAuthActive, metav1.ConditionTrue, arcusv1.ReasonAsExpected, "")
	cache.AwaitReady()
}

// changeUsers returns status.users once it shows a change to be in effect.
func (s *scene) changeUsers(what string, change func(*arcusv1.Auth)) (users []arcusv1.UserStatus) {
	s.Helper()
	started := time.Now()
	s.editAuth(change)
	rig.Await(s, func(c *assert.CollectT) {
		cache := s.cache.Get(c)
		require.Equal(c, cache.Generation, cache.Status.ObservedGeneration)
		users = cache.Status.Users
		require.NotEmpty(c, users)
		for _, user := range users {
			assert.True(c, user.InEffect, "%s: %s", user.Name, cache.Status.Message)
		}
	})
	s.Logf("%s was in effect after %s", what, time.Since(started).Round(100*time.Millisecond))
	return users
}

// loginIn reads the credentials of a binding. They are empty if it has none.
func (s *scene) loginIn(secret string) agentapi.Login {
	data := kube.Get(s, s.Namespace, secret, &corev1.Secret{}).Data
	return agentapi.Login{Name: string(data["ARCUS_USERNAME"]), Password: string(data["ARCUS_PASSWORD"])}
}

// agentsAuth reads what the pods of a cache are given.
func (s *scene) agentsAuth(t require.TestingT, cache string) *agentapi.Auth {
	auth, err := agentapi.ParseAuth(kube.Get(t, s.Namespace, cache+"-arcus-mc-auth", &corev1.Secret{}).Data[agentapi.AuthKey])
	require.NoError(t, err)
	return auth
}

func (s *scene) askAgent(t require.TestingT, pod, path string) string {
	answer, err := s.TryKubectl("", "get", "--raw", fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy%s", s.ID, pod, agentapi.Port, path))
	require.NoError(t, err, answer)
	return answer
}

// logIn does nothing for empty credentials, and closes the socket if it fails.
func logIn(ctx context.Context, socket net.Conn, login agentapi.Login) error {
	if login.Name == "" {
		return nil
	}
	err := arcus.LoginAs(login.Name, login.Password)(ctx, arcus.NewConn(socket))
	if err != nil {
		_ = socket.Close()
	}
	return err
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*arcus.ReplyError](err)
	return refused
}

// connectAs goes through a tunnel. An agent tells a plain server's clients apart only by address, so this one is not taken for the application.
func (s *scene) connectAs(pod *corev1.Pod, login agentapi.Login) (*traffic.Conn, error) {
	s.Helper()
	socket, err := cluster.Network.DialPod(s.Context(), pod, arcus.Port)
	require.NoError(s, err)
	conn := traffic.Over(s, socket, rig.Patience)
	s.Cleanup(conn.Close)
	return conn, logIn(s.Context(), socket, login)
}

// holdConnection opens one that may read, and leaves it open.
func (s *scene) holdConnection(pod *corev1.Pod, login agentapi.Login) *traffic.Conn {
	s.Helper()
	conn, err := s.connectAs(pod, login)
	require.NoError(s, err)
	conn.Must("get key")
	return conn
}

func (s *scene) assertAdmitted(cache *kube.Cache, login agentapi.Login) {
	s.Helper()
	for _, pod := range cache.Pods(s) {
		s.holdConnection(&pod, login).Close()
	}
}

func (s *scene) assertRefused(cache *kube.Cache, login agentapi.Login) {
	s.Helper()
	pods := cache.Pods(s)
	require.NotEmpty(s, pods)
	for _, pod := range pods {
		conn, err := s.connectAs(&pod, login)
		if login.Name == "" {
			reply, _ := conn.Ask("get key")
			assert.Equal(s, []string{unauthorized}, reply, pod.Name)
		} else {
			assert.ErrorContains(s, err, "AUTH_ERROR", "%s at %s", login, pod.Name)
		}
		conn.Close()
	}
}

func (s *scene) authStatus(t require.TestingT, pod string) agentapi.AuthStatus {
	var status agentapi.Status
	require.NoError(t, json.Unmarshal([]byte(s.askAgent(t, pod, agentapi.StatusPath)), &status))
	return status.Auth
}
