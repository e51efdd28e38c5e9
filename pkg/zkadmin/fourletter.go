package zkadmin

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	commandTimeout = 3 * time.Second
	maxReplySize   = 1 << 20
)

// Role is what a server does in its ensemble. It is empty while the server does not serve.
type Role string

// The roles of a server that is in sync with a quorum.
const (
	Leader   Role = "leader"
	Follower Role = "follower"
)

// Inspect asks the server at host:port for its role and, if it has one, its configuration.
func Inspect(ctx context.Context, server string) (Role, Config, error) {
	reply, err := command(ctx, server, "srvr")
	role := parseRole(reply)
	if err != nil || role == "" {
		return "", Config{}, err
	}
	if reply, err = command(ctx, server, "conf"); err != nil {
		return "", Config{}, err
	}
	config, err := ParseConfig(reply)
	if err != nil || len(config.IDs) == 0 { // It has stopped serving between the two questions.
		return "", Config{}, err
	}
	return role, config, nil
}

// Monitor returns the figures of the server at host:port by name. One without a quorum has none.
func Monitor(ctx context.Context, server string) (map[string]string, error) {
	reply, err := command(ctx, server, "mntr")
	return parseFigures(reply), err
}

func parseFigures(mntr string) map[string]string {
	figures := map[string]string{}
	for line := range strings.Lines(mntr) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			figures[name] = value
		}
	}
	return figures
}

// parseRole does not go by "ruok", which is answered without a quorum too.
func parseRole(srvr string) Role {
	for line := range strings.Lines(srvr) {
		if mode, ok := strings.CutPrefix(strings.TrimSpace(line), "Mode: "); ok && (Role(mode) == Leader || Role(mode) == Follower) {
			return Role(mode)
		}
	}
	return ""
}

// command reads until the server hangs up, and does not close its own side first: the server would take
// that as a reason not to answer.
func command(ctx context.Context, server, word string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	conn, err := zookeeper.DialDirect(ctx, server)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := io.WriteString(conn, word); err != nil {
		return "", err
	}
	reply, err := io.ReadAll(io.LimitReader(conn, maxReplySize+1))
	if len(reply) > maxReplySize {
		return "", fmt.Errorf("the reply to %s is longer than %d bytes", word, maxReplySize)
	}
	return string(reply), err
}
