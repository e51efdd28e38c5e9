package router

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/router/internal/relay"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	minMemory = 64 << 20
	// A reply has a header beside its value.
	replyOverhead = 32 << 10
)

// Config describes a router.
type Config struct {
	// Ensemble gets its Access from Auth, unless it has one.
	Ensemble    zookeeper.Target
	ServiceCode string
	// Nodes gets its Login from Auth, unless it has one.
	Nodes arcus.Dialer
	// Auth is nil if every client has every right. The router rereads it.
	Auth *agentapi.AuthFile
	// TLS is the zero value for plain text.
	TLS    TLSFiles
	Limits Limits
	// DrainDelay is how long the router goes on as before when it is told to stop, so that no new client is sent to a closed port.
	DrainDelay time.Duration
	// Log may be nil.
	Log *slog.Logger
}

// TLSFiles names files in PEM, which the router rereads.
type TLSFiles struct {
	Certificate, Key string
	// ClientCA, unless it is "", has the authorities of the certificates that clients may show.
	ClientCA                 string
	RequireClientCertificate bool
}

// Limits protect a router and its nodes from clients.
type Limits struct {
	// Keys is for one request.
	Connections, ValueBytes, Keys int
	// MemoryBytes is what the process may take. A quarter is for requests and replies, and a sixteenth for one of them.
	MemoryBytes int
	// Idle is how long a client may do nothing, or 0 for ever. Timeout is how long a request waits for its node.
	Idle, Timeout time.Duration
}

// DefaultLimits returns those of a router that is given none.
func DefaultLimits() Limits {
	return Limits{Connections: 10000, ValueBytes: 1 << 20, Keys: 10000, MemoryBytes: 256 << 20, Idle: time.Hour, Timeout: 3 * time.Second}
}

// Check names the flags of arcus-router that are wrong.
func (l Limits) Check() error {
	var faults []error
	refuse := func(isWrong bool, format string, values ...any) {
		if isWrong {
			faults = append(faults, fmt.Errorf(format, values...))
		}
	}
	refuse(l.Connections < 1, "--max-connections is %d: give 1 or more", l.Connections)
	refuse(l.Keys < 1, "--max-keys is %d: give 1 or more", l.Keys)
	refuse(l.ValueBytes < 1, "--max-value-bytes is %d: give 1 or more", l.ValueBytes)
	refuse(l.MemoryBytes < minMemory, "--memory-bytes is %d: give %d or more", l.MemoryBytes, minMemory)
	refuse(l.ValueBytes > l.largestReply(), "--max-value-bytes is over a sixteenth of --memory-bytes: give %d at most, or more memory", l.largestReply())
	refuse(l.Idle < 0, "--idle-timeout is %s: give a time, or 0 for none", l.Idle)
	refuse(l.Timeout <= 0, "--timeout is %s: give a time, such as 3s", l.Timeout)
	return errors.Join(faults...)
}

func (l Limits) largestReply() int { return l.MemoryBytes / 16 }

func (l Limits) forRelay() relay.Limits {
	return relay.Limits{
		Connections: l.Connections, ValueBytes: l.ValueBytes, Keys: l.Keys, Idle: l.Idle, Timeout: l.Timeout,
		BufferBytes: l.MemoryBytes / 4, ReplyBytes: max(l.largestReply(), l.ValueBytes+replyOverhead),
	}
}

func (f TLSFiles) check() error {
	switch {
	case f != (TLSFiles{}) && (f.Certificate == "" || f.Key == ""):
		return errors.New("TLS needs both --tls-cert and --tls-key")
	case f.RequireClientCertificate && f.ClientCA == "":
		return errors.New("--tls-require-client-cert needs --tls-client-ca")
	}
	return nil
}
