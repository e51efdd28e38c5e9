package zkmember

import (
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

const (
	// Only a start shows whether a fault is over, and each costs seconds of CPU.
	retryInterval = 10 * time.Second
	// A server without a quorum shows that its volume works by staying up for this long.
	soundAfter = 10 * time.Second
)

// trouble keeps the fault of a volume steady from its first sign until a server has shown that it is over. It reads no clock.
type trouble struct {
	// fault is nil while there is none.
	fault                    *agentapi.DiskFault
	lastFailure, firstAnswer time.Time
}

// failed keeps the first words for a kind of fault, since the agent and the server each have their own.
func (t *trouble) failed(now time.Time, fault *agentapi.DiskFault) {
	if t.fault == nil || t.fault.Kind != fault.Kind {
		t.fault = fault
	}
	t.lastFailure, t.firstAnswer = now, time.Time{}
}

func (t *trouble) answered(now time.Time, serves bool) {
	if t.firstAnswer.IsZero() {
		t.firstAnswer = now
	}
	// A server answers only once it has loaded its data.
	if serves || t.isDamaged() || now.Sub(t.firstAnswer) >= soundAfter {
		*t = trouble{}
	}
}

func (t *trouble) mayTry(now time.Time) bool {
	return t.fault == nil || now.Sub(t.lastFailure) >= retryInterval
}

func (t *trouble) isDamaged() bool { return t.fault != nil && t.fault.Kind == agentapi.DiskDamaged }
