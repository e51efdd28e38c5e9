package zookeeper

import (
	"context"
	"fmt"
	"time"
)

// Target is an ensemble, the way to it, and who to be there.
type Target struct {
	Address Address
	// Scope tells apart ensembles whose addresses read the same but resolve differently.
	Scope       string
	Dial        Dialer
	Credentials Credentials
	// Leeway is how much longer each server gets, over a slow way.
	Leeway time.Duration
	// Access, unless it is nil, is asked before each request, so it can change. Those who share a Pool's session share its logins.
	Access func() Access
	// LargestZnode, unless it is 0, makes room to write so many bytes at once, and to read long lists. A Pool does not go by it.
	LargestZnode int
}

// Open returns a session that has logged in.
func (t Target) Open(ctx context.Context) (*Session, error) {
	session, err := dialAny(ctx, t.Leeway, t.Address, t.Dial, t.LargestZnode)
	if err != nil {
		return nil, err
	}
	if session.access = t.Access; t.Credentials == (Credentials{}) {
		return session, nil
	}
	if err := session.Authenticate(ctx, t.Credentials.user, t.Credentials.password); err != nil {
		session.Close()
		return nil, fmt.Errorf("logging in to ZooKeeper as %s: %w", t.Credentials, err)
	}
	return session, nil
}
