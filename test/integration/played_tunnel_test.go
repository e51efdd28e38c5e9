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
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const unauthorized = "CLIENT_ERROR unauthorized"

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

// splice connects a tunnel to a server, until either hangs up.
func (s *scene) splice(from io.Reader, to io.Writer, server string) {
	socket, err := zookeeper.DialDirect(s.Context(), server)
	if err != nil {
		return // The tunnel closes, as a kubelet's does.
	}
	go func() {
		_, _ = io.Copy(socket, from)
		_ = socket.Close()
	}()
	_, _ = io.Copy(to, socket)
}

// serveLogin plays the cache's one node or master until a login succeeds, and leaves what follows that unread. It returns nil if the client
// hangs up first. Until then anonymous answers each other command.
func (k *kubelet) serveLogin(stream io.ReadWriter, anonymous func(command string) string) (user *agentapi.User, rest *bufio.Reader) {
	node := k.onlyWriter()
	server, _ := scram.SHA256.NewServer(func(name string) (scram.StoredCredentials, error) {
		v := cmp.Or(node.user(name), &agentapi.User{}).Verifier
		return scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: v.Salt, Iters: v.Iterations}, StoredKey: v.StoredKey, ServerKey: v.ServerKey}, nil
	})
	login, rest := server.NewConversation(), bufio.NewReader(stream)
	for user == nil {
		command, err := rest.ReadString('\n')
		reply := "AUTH_ERROR"
		switch command = strings.TrimSpace(command); {
		case err != nil:
			return nil, rest
		case command == "sasl mech":
			reply = "SASL_MECH SCRAM-SHA-256"
		case strings.HasPrefix(command, "sasl auth "):
			if message, _ := rest.ReadString('\n'); login.Valid() {
				reply, user = "SASL_OK", node.user(login.Username())
			} else if challenge, err := login.Step(strings.TrimSpace(message)); err == nil {
				reply = fmt.Sprintf("SASL_CONTINUE %d\r\n%s", len(challenge), challenge)
			}
		default:
			reply = anonymous(command)
		}
		fmt.Fprintf(stream, "%s\r\n", reply)
	}
	return user, rest
}

func (k *kubelet) onlyWriter() (writer playedNode) {
	k.with(func() {
		for _, node := range k.nodes {
			if node.joined && node.status.Role != agentapi.Slave {
				writer = *node
			}
		}
	})
	return writer
}

// serveFront plays a master's cache port, on which a user with the permission admin can ask for a switchover.
func (k *kubelet) serveFront(_, port string, stream io.ReadWriter) {
	if port != "11211" {
		return
	}
	answer := func(command string, allowed bool) string {
		if command != "replication switchover" || !allowed && k.onlyWriter().status.Auth.Required {
			return unauthorized
		}
		k.switchOver()
		return "OK"
	}
	user, rest := k.serveLogin(stream, func(command string) string { return answer(command, false) })
	for lines := bufio.NewScanner(rest); user != nil && lines.Scan(); {
		fmt.Fprintf(stream, "%s\r\n", answer(lines.Text(), slices.Contains(user.Permissions, "admin")))
	}
}
