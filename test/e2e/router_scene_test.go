//go:build e2e

package e2e

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	bindingName = "test-arcus-mc"
	routerName  = "test-arcus-router"
)

func withRouter(c *arcusv1.ArcusMemcached) { c.Spec.Router = &arcusv1.Router{} }

// putCertificate writes the routers' Secret as cert-manager does, and returns when the certificate runs out.
func (s *scene) putCertificate(authority *routed.Authority, lifetime time.Duration) time.Time {
	certificate := authority.Server(lifetime, fmt.Sprintf("%s.%s.svc.%s", routerName, s.ID, cluster.ClusterDomain))
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.ID, Name: "test-tls"}, Type: corev1.SecretTypeTLS, Data: authority.Secret(certificate)}
	if s.Has(s, secret.Name, &corev1.Secret{}) {
		require.NoError(s, admin.Update(s.Context(), secret))
	} else {
		require.NoError(s, admin.Create(s.Context(), secret))
	}
	return certificate.Leaf.NotAfter
}

// throughService connects to the address of the binding, with TLS if that says so.
func (s *scene) throughService(trust *tls.Config) dialFunc {
	binding := kube.Get(s, s.Namespace, bindingName, &corev1.Secret{}).Data
	require.Equal(s, trust != nil, string(binding["ARCUS_ROUTER_TLS"]) == "true")
	address, dial := string(binding["ARCUS_ROUTER_ADDRESS"]), clusternet.DialerIn(podNetwork(), s.ID)
	require.Equal(s, net.JoinHostPort(string(binding["host"]), string(binding["port"])), address)
	rig.Await(s, func(c *assert.CollectT) { // kube-proxy takes a moment to hear of routers that are ready.
		conn, err := dial(s.Context(), address)
		require.NoError(c, err)
		assert.NoError(c, conn.Close())
	})
	return func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := dial(ctx, address)
		if err != nil || trust == nil {
			return conn, err
		}
		config := trust.Clone()
		config.ServerName = string(binding["host"])
		secure := tls.Client(conn, config)
		return secure, secure.HandshakeContext(ctx)
	}
}

// withTextLogin logs each new connection in, as memcached's text authentication has it.
func withTextLogin(dial dialFunc, login agentapi.Login) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		const accepted = "STORED\r\n"
		secret, reply := login.Name+" "+login.Password, make([]byte, len(accepted))
		if _, err = fmt.Fprintf(conn, "set login 0 0 %d\r\n%s\r\n", len(secret), secret); err == nil {
			_, err = io.ReadFull(conn, reply)
		}
		if string(reply) != accepted {
			_ = conn.Close()
			return nil, fmt.Errorf("logging in as %s: %q, %w", login, reply, err)
		}
		return conn, nil
	}
}
