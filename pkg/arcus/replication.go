package arcus

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
)

// ReplicationPort is where a member of a group listens for the others. The server takes it from its mapping.
const ReplicationPort = 33533

var usageHeading = regexp.MustCompile(`^arcus-memcached (\S{1,64})`)

// OpenSourceVersion returns the version of a server program that says it is the open-source one, and "" for any other.
// Clients know the Enterprise server by an E in its version, such as 0.12.1-E.
func OpenSourceVersion(ctx context.Context, program string) string {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	usage, _ := exec.CommandContext(ctx, program, "-h").Output() // Starting it tells more about a program that fails here.
	if heading := usageHeading.FindStringSubmatch(string(usage)); heading != nil && !strings.Contains(heading[1], "E") {
		return heading[1]
	}
	return ""
}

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
