//go:build integration

package integration

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/xdg-go/scram"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// serveTunnels returns kubectl's flag for an API server that is the real one, except that serve is behind each port-forward.
func (s *scene) serveTunnels(serve func(pod, port string, stream io.ReadWriter)) (flag string) {
	upstream, err := url.Parse(adminConfig.Host)
	require.NoError(s, err)
	api := httputil.NewSingleHostReverseProxy(upstream)
	api.Transport, err = rest.TransportFor(adminConfig)
	require.NoError(s, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		pod, isTunnel := strings.CutSuffix(request.URL.Path, "/portforward")
		if !isTunnel {
			api.ServeHTTP(w, request)
			return
		}
		if _, err := httpstream.Handshake(request, w, []string{portforward.PortForwardProtocolV1Name}); err != nil {
			return // A WebSocket is refused, so the client falls back.
		}
		spdy.NewResponseUpgrader().UpgradeResponse(w, request, func(stream httpstream.Stream, accepted <-chan struct{}) error {
			if stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData {
				go func() {
					defer stream.Close()
					<-accepted
					serve(path.Base(pod), stream.Headers().Get(corev1.PortHeader), stream)
				}()
			}
			return nil
		})
	}))
	s.Cleanup(server.Close)
	return "--server=" + server.URL
}

// serveFront plays a master's cache port, on which a user with the permission admin can ask for a switchover.
func (k *kubelet) serveFront(_, port string, stream io.ReadWriter) {
	if port != "11211" {
		return
	}
	var node playedNode
	k.with(func() { node = *k.masters()["g0"] })
	server, _ := scram.SHA256.NewServer(func(name string) (scram.StoredCredentials, error) {
		v := cmp.Or(node.user(name), &agentapi.User{}).Verifier
		return scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: v.Salt, Iters: v.Iterations}, StoredKey: v.StoredKey, ServerKey: v.ServerKey}, nil
	})
	login := server.NewConversation()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		reply := "CLIENT_ERROR unauthorized"
		switch command := lines.Text(); {
		case command == "sasl mech":
			reply = "SASL_MECH SCRAM-SHA-256"
		case strings.HasPrefix(command, "sasl auth ") && lines.Scan():
			if login.Valid() {
				reply = "SASL_OK"
			} else if challenge, err := login.Step(lines.Text()); err == nil {
				reply = fmt.Sprintf("SASL_CONTINUE %d\r\n%s", len(challenge), challenge)
			}
		case command != "replication switchover":
		case !node.status.Auth.Required, login.Valid() && slices.Contains(node.user(login.Username()).Permissions, "admin"):
			reply = "OK"
			k.switchOver()
		}
		fmt.Fprintf(stream, "%s\r\n", reply)
	}
}
