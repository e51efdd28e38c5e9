//go:build integration

package router

import (
	"crypto/tls"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// connectTLS leaves the handshake to the first request.
func (s *scene) connectTLS(config *tls.Config) client {
	return s.over(tls.Client(traffic.Socket(s, "tcp", s.router.Address), config))
}

// admits asks, since with TLS 1.3 a client's handshake ends before its certificate has been judged.
func (s *scene) admits(config *tls.Config) bool {
	c := s.connectTLS(config)
	defer c.Close()
	return c.Expect("ready\r\n", "READY\r\n") == nil
}

func (s *scene) assertShows(config *tls.Config, want routed.Certificate) {
	s.Helper()
	conn := tls.Client(traffic.Socket(s, "tcp", s.router.Address), config)
	s.over(conn).store("shown")
	assert.Equal(s, want.Leaf.SerialNumber, conn.ConnectionState().PeerCertificates[0].SerialNumber)
}

func (s *scene) awaitCertificate(want routed.Certificate, failing bool) {
	s.Helper()
	s.router.Await(func(t *assert.CollectT, status *agentapi.RouterStatus) {
		assert.True(t, want.Leaf.NotAfter.Equal(status.TLS.NotAfter), "%+v", status.TLS)
		assert.Equal(t, failing, status.TLS.Failure != "", "%+v", status.TLS)
	})
	s.router.AwaitMetric("arcus_router_certificate_expiry_timestamp_seconds", int(want.Leaf.NotAfter.Unix()))
}

func TestTheTLSPortSpeaksOnlyTLS(t *testing.T) {
	secret := routed.NewTLS(t)
	s := newScene(t, append(secret.Flags(), "--max-connections=3")...)
	plain := s.connect()
	plain.send(set("plain", "x"))
	assert.Regexp(t, "^SERVER_ERROR .*TLS.*\r\n$", plain.Rest())
	plain.Close()
	s.awaitEnded("tls", 1)
	for version, admitted := range map[uint16]bool{tls.VersionTLS11: false, tls.VersionTLS12: true, tls.VersionTLS13: true} {
		config := secret.Trust()
		config.MinVersion, config.MaxVersion = version, version
		assert.Equal(t, admitted, s.admits(config), tls.VersionName(version))
		s.router.AwaitMetric("arcus_router_connections", 0)
	}

	// Handshakes that stall hold up no other, and count as connections.
	s.connect()
	s.connect().send("\x16\x03\x01\x02\x00\x01")
	c := s.connectTLS(secret.Trust())
	c.expect(get("plain"), end)
	assert.False(t, s.admits(secret.Trust()))
	s.awaitEnded("limit", 1)
	c.send(set("last", "x") + "quit\r\n")
	assert.Equal(t, stored, c.Rest())
}

func TestCertificatesAreRenewedUnderOpenConnections(t *testing.T) {
	secret := routed.NewTLS(t)
	s := newScene(t, secret.Flags()...)
	w, renewed := startWorker(s.connectTLS(secret.Trust()), "worker"), secret.Server(48*time.Hour)
	secret.Write(secret.Secret(renewed))
	s.awaitCertificate(renewed, false)
	s.assertShows(secret.Trust(), renewed)

	for _, bad := range []map[string][]byte{
		{"tls.crt": secret.Server(time.Hour).PEM, "tls.key": renewed.KeyPEM}, {"tls.crt": []byte("nonsense"), "tls.key": nil}, {},
	} {
		secret.Write(bad)
		s.awaitCertificate(renewed, true)
		s.assertShows(secret.Trust(), renewed)
		assert.True(t, s.router.Ready(t))
		secret.Write(secret.Secret(renewed))
		s.awaitCertificate(renewed, false)
	}
	w.awaitRounds(2)
	assert.NotContains(t, s.router.Log(), "PRIVATE KEY")
}

func TestClientCertificates(t *testing.T) {
	t.Parallel()
	for name, required := range map[string]bool{"optional": false, "required": true} {
		t.Run(name, func(t *testing.T) {
			secret, foreign := routed.NewTLS(t), routed.NewAuthority(t)
			s := newScene(t, append(secret.ClientFlags(), fmt.Sprint("--tls-require-client-cert=", required))...)
			ours, theirs := secret.Trust(secret.Client("app", time.Hour)), secret.Trust(foreign.Client("app", time.Hour))
			ours.ClientSessionCache = tls.NewLRUClientSessionCache(1)
			assert.Equal(t, !required, s.admits(secret.Trust()))
			require.True(t, s.admits(ours))
			assert.False(t, s.admits(theirs), "another authority's")
			assert.False(t, s.admits(secret.Trust(secret.Client("app", -time.Hour))), "one that has expired")
			assert.False(t, s.admits(secret.Trust(secret.Server(time.Hour))), "a server's")

			// Not even a session that is resumed outlasts its authority.
			renewed := secret.Server(48 * time.Hour)
			secret.Write(foreign.Secret(renewed))
			s.awaitCertificate(renewed, false)
			assert.True(t, s.admits(theirs))
			assert.False(t, s.admits(ours))
		})
	}
}
