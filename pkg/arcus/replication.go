package arcus

import (
	"context"
	"strings"
)

// ReplicationPort is where a member of a group listens for the others. The server takes it from its mapping.
const ReplicationPort = 33533

// SwitchOver asks a master to change roles with a slave. Only an error reply is known to mean that it will not.
func (c *Conn) SwitchOver(ctx context.Context) error {
	const command = "replication switchover"
	return c.exchange(ctx, command, func() error {
		line, err := c.readLine()
		if kind, _, _ := strings.Cut(line, " "); strings.HasSuffix(kind, "ERROR") || kind == "NOT_SUPPORTED" {
			return &ReplyError{command, line}
		}
		return err
	})
}
