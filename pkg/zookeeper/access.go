package zookeeper

import (
	"context"
	"fmt"

	"github.com/go-zookeeper/zk"
)

// Access is who a session is, and who may use the znodes that it makes. The zero value is anonymous, and makes them open to all.
type Access struct {
	// Logins are presented before the next request. A connection keeps them until it ends.
	Logins []Credentials
	// ACLOf, unless it is nil, returns the ACL for a znode.
	ACLOf func(name string) []zk.ACL
}

// ACLFor returns the ACL that a new znode gets.
func (a Access) ACLFor(name string) []zk.ACL {
	if a.ACLOf == nil {
		return zk.WorldACL(zk.PermAll)
	}
	return a.ACLOf(name)
}

// Access returns that of this view of the session.
func (s *Session) Access() Access {
	if s.access == nil {
		return Access{}
	}
	return s.access()
}

// logIn presents the credentials that the connection has yet to.
func (s *Session) logIn(ctx context.Context) error {
	for _, login := range s.Access().Logins {
		if _, presented := s.link.presented.Load(login); !presented {
			if err := s.Authenticate(ctx, login.user, login.password); err != nil {
				return fmt.Errorf("logging in to ZooKeeper as %s: %w", login, err)
			}
			s.link.presented.Store(login, true)
		}
	}
	return nil
}

// authorized is call for a request that an ACL may refuse.
func authorized[T any](ctx context.Context, s *Session, request func() (T, error)) (result T, err error) {
	if err := s.logIn(ctx); err != nil {
		return result, err
	}
	return call(ctx, s.link, request)
}
