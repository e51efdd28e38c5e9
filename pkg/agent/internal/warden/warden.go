// Package warden has an ARCUS server that checks logins itself follow an agentapi.Auth, and reports how far it does.
package warden

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/linger"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/internal/users"
)

const busyInterval, steadyInterval = 200 * time.Millisecond, time.Second

// Config describes a warden.
type Config struct {
	// Auth returns the newest.
	Auth func() *agentapi.Auth
	// Server is the ip:port on loopback, and Dialer logs in there.
	Server string
	Dialer arcus.Dialer
	Report *agent.Report
}

// Warden looks after one life of the server after the other.
type Warden struct {
	config  Config
	changed chan struct{}
	life    atomic.Pointer[life]
	own     linger.Own
}

// New returns the warden of a server that has yet to start.
func New(config Config) *Warden {
	w := &Warden{config: config, changed: make(chan struct{}, 1)}
	w.config.Dialer.Connect = w.own.Track(config.Dialer.Connect)
	w.life.Store(&life{Warden: w, ledger: linger.NewLedger()})
	return w
}

// Dialer is that of the Config, for the agent's own connections. Those never count as lingering.
func (w *Warden) Dialer() arcus.Dialer { return w.config.Dialer }

// Wake says that the Auth has changed.
func (w *Warden) Wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// Offer returns the Auth for a server that is reading its users.
func (w *Warden) Offer() *agentapi.Auth {
	auth := w.config.Auth()
	w.life.Load().ledger.Offer(users.NewTable(auth))
	return auth
}

// Begin precedes each start of the server. It returns whether that is to require logins, and where its output goes.
func (w *Warden) Begin(log io.Writer) (required bool, output io.Writer) {
	l := &life{Warden: w, ledger: linger.NewLedger(), required: w.config.Auth().Required}
	w.life.Store(l)
	w.config.Report.Update(func(s *agentapi.Status) { s.Auth = agentapi.AuthStatus{Seen: s.Auth.Seen, Required: l.required} })
	return l.required, &linger.Log{Ledger: l.ledger, To: log}
}

// Watch looks after the life that has last begun, until ctx ends.
func (w *Warden) Watch(ctx context.Context) {
	l := w.life.Load()
	defer l.disconnect()
	for {
		interval := busyInterval
		if l.step(ctx) {
			interval = steadyInterval
		}
		select {
		case <-w.changed:
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
	}
}
