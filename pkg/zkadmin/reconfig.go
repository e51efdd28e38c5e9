package zkadmin

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	superUser   = "super"
	configZnode = "/zookeeper/config"
	// Writing this znode has no effect but the write itself.
	scratchZnode = "/arcus_operator"
)

// ErrNotNow means that the ensemble is not in the state that a change was decided for. Look again.
var ErrNotNow = errors.New("the ensemble's configuration or quorum is changing")

// SuperDigest returns what a server is configured with, so that it accepts the password as its super user's.
func SuperDigest(password string) string {
	return zk.DigestACL(zk.PermAll, superUser, password)[0].ID
}

// DialSuper opens a session that no ACL restricts.
func DialSuper(ctx context.Context, address zookeeper.Address, dial zookeeper.Dialer, password string) (*zookeeper.Session, error) {
	return zookeeper.Target{Address: address, Dial: dial, Credentials: Super(password)}.Open(ctx)
}

// Super returns the credentials of the super user.
func Super(password string) zookeeper.Credentials { return zookeeper.Digest(superUser, password) }

// CheckSuper returns an error that wraps zk.ErrNoAuth unless a session is the super user's, since a server accepts any password.
// It writes nothing: only that user may write the configuration, and ZooKeeper checks the rights before the version.
func CheckSuper(ctx context.Context, session *zookeeper.Session) error {
	switch _, err := session.Set(ctx, configZnode, nil, math.MaxInt32); {
	case errors.Is(err, zk.ErrBadVersion):
		return nil
	case errors.Is(err, zk.ErrNoAuth):
		return fmt.Errorf("ZooKeeper does not know this password as its super user's (%w): if it has just changed, wait for the members to restart", zk.ErrNoAuth)
	default:
		return err
	}
}

// Add makes a synced server a voting member, if the configuration is still from.
func Add(ctx context.Context, super *zookeeper.Session, from Config, id int, host string) error {
	return explain(super.Reconfigure(ctx, []string{ServerLine(id, host)}, nil, from.Version))
}

// Remove takes a member's vote away, if the configuration is still from. Its server keeps running.
func Remove(ctx context.Context, super *zookeeper.Session, from Config, id int) error {
	return explain(super.Reconfigure(ctx, nil, []string{strconv.Itoa(id)}, from.Version))
}

// Confirm proves that a configuration is in effect, by committing a write under it. Only then may a server
// that it leaves out be stopped.
func Confirm(ctx context.Context, super *zookeeper.Session, config Config) error {
	_, err := super.Set(ctx, scratchZnode, nil, zookeeper.AnyVersion)
	if errors.Is(err, zk.ErrNoNode) {
		err = super.Create(ctx, scratchZnode, nil)
	}
	if err != nil {
		return explain(err)
	}
	znode, err := super.Get(ctx, configZnode)
	if err != nil {
		return explain(err)
	}
	current, err := ParseConfig(string(znode.Data))
	if err == nil && current.Version != config.Version {
		return ErrNotNow
	}
	return err
}

// explain sorts out the errors that pass. The library has no names for -13 (no quorum in the new
// configuration) and -14 (a reconfiguration is in progress). Removing the leader drops the connection.
func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, zk.ErrBadVersion), errors.Is(err, zookeeper.ErrDisconnected),
		strings.HasSuffix(err.Error(), "unknown error: -13"), strings.HasSuffix(err.Error(), "unknown error: -14"):
		return fmt.Errorf("%w: %w", ErrNotNow, err)
	}
	return fmt.Errorf("reconfiguring ZooKeeper: %w", err)
}
