package front

import (
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

// A purge runs on a connection of its own. The front only keeps it apart from what is under way on the shared one.

// startPurge lets the last group.Purge begin once nothing that the server has yet to run can store a key that it is about.
func (f *Front) startPurge() {
	if purge := f.wantedPurge; purge != nil && f.earlierWrites == 0 {
		f.wantedPurge = nil
		f.afterServer(func() { f.config.Act(*purge) })
	}
}

// Purged ends a group.Purge.
func (f *Front) Purged(ticket int64) {
	f.poller.Post(func() { f.afterServer(func() { f.step(group.Purged{Ticket: ticket}) }) })
}

// afterServer runs then when the server has answered all that it has been sent.
func (f *Front) afterServer(then func()) {
	f.server.Queue([]byte(versionRequest))
	f.server.await(wire.Status, thereafter(then))
}

type thereafter func()

func (then thereafter) receive(wire.Piece) { then() }
