package cachenode

import (
	"context"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// reserve holds a connection to the node's own server, so that a purge gets through when clients have taken all others.
type reserve struct {
	dial func(context.Context) (*arcus.Bulk, error)
	// lasting ends every connection.
	lasting context.Context
	spare   chan reserved
}

type reserved struct {
	*arcus.Bulk
	hangUp context.CancelFunc
}

func newReserve(lasting context.Context, dial func(context.Context) (*arcus.Bulk, error)) *reserve {
	return &reserve{dial: dial, lasting: lasting, spare: make(chan reserved, 1)}
}

// fill makes sure that there is a connection, if the server takes one.
func (r *reserve) fill() { _ = r.use(func(*arcus.Bulk) error { return nil }) }

// use lends the connection. One on which work has failed is replaced at once, before a client takes its place.
func (r *reserve) use(work func(*arcus.Bulk) error) error {
	conn, err := r.take()
	if err != nil {
		return err
	}
	if err := work(conn.Bulk); err != nil {
		conn.hangUp()
		if fresh, dialErr := r.take(); dialErr == nil {
			r.keep(fresh)
		}
		return err
	}
	r.keep(conn)
	return nil
}

func (r *reserve) take() (conn reserved, err error) {
	select {
	case conn = <-r.spare:
		return conn, nil
	default:
	}
	ctx, hangUp := context.WithCancel(r.lasting)
	if conn.Bulk, err = r.dial(ctx); err != nil {
		hangUp()
	}
	conn.hangUp = hangUp
	return conn, err
}

func (r *reserve) keep(conn reserved) {
	select {
	case r.spare <- conn:
	default:
		conn.hangUp()
	}
}

// drop hangs up on a server that is going.
func (r *reserve) drop() {
	select {
	case conn := <-r.spare:
		conn.hangUp()
	default:
	}
}
