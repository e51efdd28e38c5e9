package registry

import (
	"slices"
	"strings"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

// Entry is the name of a ring member's znode: ip:port-hostname, and with replication
// group^M^ip:port-hostname for a master or group^S^ip:port-hostname for a slave. It is ephemeral, unless
// agents replicate the group.
type Entry string

// Servers and clients end an entry at its first hyphen, whatever follows, and only then look for the group.
func (e Entry) fields() (group, role, address string) {
	head, _, _ := strings.Cut(string(e), "-")
	if parts := strings.SplitN(head, "^", 3); len(parts) == 3 {
		return parts[0], parts[1], parts[2]
	}
	return "", "", head
}

// Address returns the ip:port.
func (e Entry) Address() string {
	_, _, address := e.fields()
	return address
}

// Host returns the host name that the member reports.
func (e Entry) Host() string {
	_, host, _ := strings.Cut(string(e), "-")
	return host
}

// Group returns the member's replication group, or "".
func (e Entry) Group() string {
	group, _, _ := e.fields()
	return group
}

// Role returns the member's role in its group, or "".
func (e Entry) Role() agentapi.Role {
	switch _, role, _ := e.fields(); role {
	case "M":
		return agentapi.Master
	case "S":
		return agentapi.Slave
	}
	return ""
}

// Shard returns the name that is hashed onto the ring: the group, or else the address.
func (e Entry) Shard() string {
	group, _, address := e.fields()
	if group != "" {
		return group
	}
	return address
}

// Locator finds the member to which a client writes a key. The zero value finds none.
type Locator struct {
	ring.Ring
	writers map[string]Entry
}

// NewLocator keeps a group without a master on the ring, as a running client does while it waits for the failover.
func NewLocator(entries []Entry) Locator {
	l := Locator{writers: map[string]Entry{}}
	shards := make([]string, len(entries))
	for i, entry := range entries {
		if shards[i] = entry.Shard(); entry.Role() != agentapi.Slave && !entry.IsVacancy() {
			l.writers[entry.Shard()] = entry
		}
	}
	slices.Sort(shards)
	l.Ring = ring.New(slices.Compact(shards))
	return l
}

// Writer returns the node or master that owns a key, or "".
func (l Locator) Writer(key string) Entry {
	return l.writers[l.Owner(key)]
}
