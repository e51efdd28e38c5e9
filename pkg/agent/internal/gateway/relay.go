package gateway

import (
	"net"
	"slices"
	"strings"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

// relay joins one connection of the server to a member of the ensemble. A write to a socket is never mixed with another.
type relay struct {
	config         Config
	server, member net.Conn
	startChroot    string

	presented []agentapi.Login
	// users stays the same once it has been read, so that the server gets all of one revision.
	users *agentapi.Auth
}

func (r *relay) passRequests() {
	for {
		frame, err := readFrame(r.server)
		if err != nil || r.pass(frame) != nil {
			return
		}
	}
}

func (r *relay) pass(frame []byte) error {
	request, _ := parseRequest(frame)
	// The server reads its users in a session of their own, one request at a time. So this answer overtakes none.
	if name, inChroot := strings.CutPrefix(request.path, r.startChroot); inChroot && readsUsers(request.op, name) {
		if r.users == nil {
			r.users = r.config.Users()
		}
		return writeFrame(r.server, answerRead(r.users, request, name))
	}
	// The server, which has nothing else under way yet, would prefer a mapping of its address to that of its name. Anybody can make one.
	if strings.HasSuffix(request.path, "/cache_server_mapping/"+r.config.Node) {
		return writeFrame(r.server, replyHeader(request.xid, codeNoNode))
	}
	auth := r.config.Auth()
	if err := r.present(auth.ZooKeeper); err != nil {
		return err
	}
	if request.op == opCreate || request.op == opCreate2 {
		frame = withACL(frame, registry.AccessFor(auth, false).ACLFor(strings.TrimPrefix(request.path, r.config.Ensemble.Chroot)))
	}
	return writeFrame(r.member, frame)
}

func (r *relay) present(logins []agentapi.Login) error {
	for _, login := range logins {
		if !slices.Contains(r.presented, login) {
			if err := writeFrame(r.member, authRequest(login.Name, login.Password)); err != nil {
				return err
			}
			r.presented = append(r.presented, login)
		}
	}
	return nil
}

// passReplies keeps back those to the logins, which would crash the server's ZooKeeper library.
func (r *relay) passReplies() {
	for {
		frame, err := readFrame(r.member)
		if err != nil || (&decoder{rest: frame}).number() != authXID && writeFrame(r.server, frame) != nil {
			return
		}
	}
}
