package member

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/front"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/mirror"
)

// callGroup greets the member of another group, or of its own, that clients reach at an address.
func (l *Life) callGroup(ctx context.Context, number int32, address string, hello mirror.Hello) (*net.TCPConn, error) {
	ip, _, _ := net.SplitHostPort(address)
	hello.Member, hello.ForGroup = l.self, front.GroupName(number)
	conn, welcome, err := l.call(ctx, net.JoinHostPort(ip, strconv.Itoa(l.MirrorPort)), hello)
	if err == nil && welcome.Group != hello.ForGroup {
		conn, err = nil, errors.Join(errors.New("no member of it runs there"), conn.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("reaching group %s at %s: %w", hello.ForGroup, ip, err)
	}
	return conn, nil
}

func (l *Life) pull(ctx context.Context, pull group.Pull) {
	conn, err := l.callGroup(ctx, pull.Group, pull.Address, mirror.Hello{Feed: &mirror.FeedRequest{Taker: l.number, Epoch: pull.Epoch}})
	if err == nil {
		err = l.Take(conn, pull)
	}
	if l.warnOfNeighbour(err); err != nil {
		l.failedPull.Store(&failedPull{pull, err})
		l.Step(group.Pulled{Pull: pull})
	} else if failed := l.failedPull.Load(); failed != nil && failed.Group == pull.Group {
		l.failedPull.CompareAndSwap(failed, nil)
	}
}

// failedPull is the last that has failed, until its giver is reached.
type failedPull struct {
	group.Pull
	err error
}

func (l *Life) openLane(ctx context.Context, lane front.Lane, address string) {
	conn, err := l.callGroup(ctx, lane.Group, address, mirror.Hello{RelayStage: lane.Stage})
	l.warnOfNeighbour(err)
	l.Relay(conn, lane)
}

// warnOfNeighbour logs the first of a run of failures.
func (l *Life) warnOfNeighbour(err error) {
	if err != nil && l.troubles.last(&l.troubles.calling) == nil {
		l.Log.Warn("Could not reach another group", "error", err)
	}
	l.troubles.note(&l.troubles.calling, err)
}

// hand gives the front a connection that asks for more than who is there.
func (l *Life) hand(conn *net.TCPConn, hello mirror.Hello) error {
	switch {
	case hello.ForGroup == l.group && hello.Feed != nil:
		return l.Give(conn, group.FeedAsked{Group: hello.Feed.Taker, Epoch: hello.Feed.Epoch})
	case hello.ForGroup == l.group && hello.RelayStage > 0:
		return l.ServeLane(conn, hello.RelayStage)
	case hello.For == l.self.Life && hello.Term != group.Term{}:
		return l.Lead(conn, group.Linked{Member: hello.Member, Term: hello.Term})
	}
	return nil
}
