package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/gateway"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/linger"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

const (
	// Each request to read the users costs the server a ZooKeeper session, and may cost it a thread until that is over.
	askAgainInterval = 3 * time.Second
	loadPatience     = 15 * time.Second
	// By then what the server has logged has arrived.
	logDelay = 150 * time.Millisecond
)

var errNotLoaded = errors.New("the server has not loaded the new ones, for which it must reach ZooKeeper")

// life is how far one run of the server has followed the Auth.
type life struct {
	*Warden
	ledger *linger.Ledger
	// conn is kept, since its rights outlast any change of the users.
	conn *arcus.Conn
	// required is true once the server is known to require logins.
	required bool
	// loaded is the revision that it was last seen to use, and applied the same once the logins under the one before are known.
	loaded, applied string
	loadedAt        time.Time
	// behindSince is zero unless it lacks the newest revision.
	behindSince, askedAt time.Time
	failing              bool
	// counted is its count of logins at countedAt.
	counted   int64
	countedAt time.Time
	// accountedUntil is the time up to which the ledger has every login.
	accountedUntil time.Time
}

// step reports whether the server has the newest revision. One that does not answer is left to those who restart it.
func (l *life) step(ctx context.Context) (settled bool) {
	wanted := l.config.Auth()
	err := l.follow(ctx, wanted)
	if err != nil {
		l.disconnect()
	}
	if settled = l.applied == wanted.Revision; settled {
		l.behindSince = time.Time{}
	} else if l.behindSince.IsZero() {
		l.behindSince = time.Now()
	}
	lingering := l.ledger.Review(time.Now(), func() ([]netip.AddrPort, error) {
		return l.own.Others(int(netip.MustParseAddrPort(l.config.Server).Port()))
	})
	wasFailing := l.failing
	l.failing = !settled && time.Since(l.behindSince) > loadPatience
	l.config.Report.Update(func(s *agentapi.Status) {
		s.Auth.Applied, s.Auth.Required, s.Auth.Lingering = l.applied, l.required, lingering
		if l.failing {
			s.Auth.Failure = explain(err).Error()
		} else if wasFailing {
			s.Auth.Failure = ""
		}
	})
	return settled
}

// explain leaves out the text of a network error, which would differ each time.
func explain(err error) error {
	if refusal, refused := errors.AsType[*arcus.ReplyError](err); refused {
		return fmt.Errorf("the server refuses its agent (%w): restart the pod", refusal)
	}
	return errNotLoaded
}

func (l *life) follow(ctx context.Context, wanted *agentapi.Auth) error {
	if l.conn == nil {
		conn, err := l.config.Dialer.Dial(ctx, l.config.Server)
		if err != nil {
			return err
		}
		l.conn = conn
	}
	if !l.required {
		return l.requireLogins(ctx, wanted)
	}
	return cmp.Or(l.countLogins(ctx), l.loadUsers(ctx, wanted))
}

// requireLogins looks even if none are wanted: the server may yet obey an earlier request, or one of a client's.
func (l *life) requireLogins(ctx context.Context, wanted *agentapi.Auth) (err error) {
	switch l.required, err = l.conn.RequiresLogin(ctx); {
	case err != nil:
	case l.required:
		l.ledger.Close()
	case wanted.Required:
		err = l.ask(ctx, l.conn.RequireLogin)
	default:
		l.applied = wanted.Revision
	}
	return err
}

func (l *life) loadUsers(ctx context.Context, wanted *agentapi.Auth) error {
	if l.applied != l.loaded && l.accountedUntil.After(l.loadedAt) {
		l.applied = l.loaded
		l.ledger.Settle(l.loaded)
	}
	if l.loaded == wanted.Revision {
		return nil
	}
	if loaded := l.probe(ctx); loaded != "" && loaded != l.loaded {
		l.loaded, l.loadedAt, l.askedAt = loaded, time.Now(), time.Time{}
	}
	if l.loaded == wanted.Revision {
		return nil
	}
	return l.ask(ctx, l.conn.ReloadUsers)
}

// probe returns the revision that the server uses, or "" if it cannot be asked now.
func (l *life) probe(ctx context.Context) string {
	conn, err := arcus.Dialer{Connect: l.config.Dialer.Connect}.Dial(ctx, l.config.Server)
	if err != nil {
		return ""
	}
	defer conn.Close()
	revision, _ := conn.SaltOf(ctx, gateway.RevisionUser)
	return revision
}

func (l *life) ask(ctx context.Context, request func(context.Context) error) error {
	if time.Since(l.askedAt) < askAgainInterval {
		return nil
	}
	l.askedAt = time.Now()
	return request(ctx)
}

// countLogins lets the ledger notice those that the server has not logged, as when somebody has lowered its verbosity.
func (l *life) countLogins(ctx context.Context) error {
	if time.Since(l.countedAt) < logDelay {
		return nil
	}
	l.ledger.Reconcile(l.counted)
	l.accountedUntil = l.countedAt
	asked := time.Now()
	stats, err := l.conn.Stats(ctx)
	if err == nil {
		l.counted, l.countedAt = stats.Int("cmd_auth")-stats.Int("auth_errors"), asked
	}
	return err
}

func (l *life) disconnect() {
	if l.conn != nil {
		l.conn.Close()
		l.conn = nil
	}
}
