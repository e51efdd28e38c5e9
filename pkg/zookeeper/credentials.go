package zookeeper

import (
	"cmp"
	"fmt"
	"io"
)

// Credentials say who a session logs in as. With the zero value it stays anonymous.
type Credentials struct{ user, password string }

// Digest returns the credentials of a user of ZooKeeper's digest scheme. A server accepts any password, so a wrong one
// shows only later, as zk.ErrNoAuth.
func Digest(user, password string) Credentials { return Credentials{user, password} }

// Format prints only the user, whatever the verb.
func (c Credentials) Format(out fmt.State, _ rune) {
	_, _ = io.WriteString(out, cmp.Or(c.user, "anonymous"))
}
