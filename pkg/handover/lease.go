package handover

import (
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

var errLeaseOver = errors.New("the hand-over's lock may have expired")

// RenewLease lets the workers whose jobs name a file copy until a time. A worker that was frozen for longer would write
// its copies after others have purged them.
func RenewLease(file string, until time.Time) error {
	if _, err := os.Stat(file); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			return err
		}
	}
	return os.Chtimes(file, until, until)
}

// connector binds the steps that write copies to the lease. The others only delete, which is safe at any time.
func (j Job) connector() func(context.Context, string) (net.Conn, error) {
	if j.Lease == "" || j.Step != agentapi.Copying && j.Step != agentapi.CatchingUp {
		return nil
	}
	return func(ctx context.Context, address string) (net.Conn, error) {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return nil, err
		}
		// Or the kernel would deliver what is left in its buffers whenever the server can be reached again.
		err = socket.(*net.TCPConn).SetLinger(0) //nolint:forcetypeassert // It was dialled so.
		return leased{socket, j.Lease}, err
	}
}

type leased struct {
	net.Conn
	file string
}

func (c leased) Write(data []byte) (int, error) {
	lease, err := os.Stat(c.file)
	if err != nil {
		return 0, err
	}
	if time.Now().After(lease.ModTime()) {
		return 0, errLeaseOver
	}
	return c.Conn.Write(data)
}
