// Package roster reads and writes the znodes of a group that agents replicate: its record, and its entries in the ring.
//
// The entries are persistent. If they ended with a session, an outage would send clients to groups that do not own their keys.
package roster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Absent is the version of a record that does not exist.
const Absent = -1

const vacantHost = "vacant"

// Group is one group of one service.
type Group struct {
	Session    *zookeeper.Session
	Code, Name string
}

// Stored is what ZooKeeper holds of a group.
type Stored struct {
	// Record says who is master and who is in sync. Only agents read it.
	Record  []byte
	Version int32
	// Entries are the group's in the ring, and Ring those of all groups, sorted.
	Entries, Ring []string
}

func (g Group) recordPath() string {
	return "/arcus_repl/group_list/" + g.Code + "/" + g.Name + "/record"
}
func (g Group) ringPath() string { return "/arcus_repl/cache_list/" + g.Code }

// Read gives the entries as they were just after the record.
func (g Group) Read(ctx context.Context) (Stored, error) {
	stored := Stored{Version: Absent}
	switch record, err := g.Session.Get(ctx, g.recordPath()); {
	case err == nil:
		stored.Record, stored.Version = record.Data, record.Version
	case !errors.Is(err, zk.ErrNoNode):
		return stored, err
	}
	ring, err := g.Session.Children(ctx, g.ringPath())
	stored.Ring = slices.Clone(ring)
	stored.Entries = slices.DeleteFunc(ring, func(entry string) bool { return !strings.HasPrefix(entry, g.Name+"^") })
	return stored, err
}

// Write replaces the record and the entries at once, if the record is still at the version of from.
func (g Group) Write(ctx context.Context, from Stored, record []byte, entries []string) error {
	transaction := g.relist(from.Entries, entries)
	if from.Version == Absent {
		transaction.Create(g.recordPath(), record)
	} else {
		transaction.Set(g.recordPath(), record, from.Version)
	}
	return transaction.Commit(ctx)
}

// Confirm has a quorum say that the record is still at a version.
func (g Group) Confirm(ctx context.Context, version int32) error {
	transaction := g.Session.Begin()
	transaction.Check(g.recordPath(), version)
	return transaction.Commit(ctx)
}

// Dissolve takes the group out of the ring, unless it has changed since from.
func (g Group) Dissolve(ctx context.Context, from Stored) error {
	transaction := g.relist(from.Entries, nil)
	if from.Version != Absent {
		transaction.Delete(g.recordPath(), from.Version)
	}
	return transaction.Commit(ctx)
}

// Vacate keeps a group whose members are all gone on the ring, but points clients at a closed port of their own machine:
// another cache's pod may be given a member's address. It fails if the group has changed since from.
func (g Group) Vacate(ctx context.Context, from Stored) error {
	transaction := g.relist(from.Entries, g.vacancy())
	if from.Version != Absent {
		transaction.Check(g.recordPath(), from.Version)
	}
	return transaction.Commit(ctx)
}

// Disband is Vacate by the last member, which also drops the record: its successor has no lease to wait for.
func (g Group) Disband(ctx context.Context, from Stored) error {
	transaction := g.relist(from.Entries, g.vacancy())
	transaction.Delete(g.recordPath(), from.Version)
	return transaction.Commit(ctx)
}

func (g Group) vacancy() []string {
	number, _ := strconv.Atoi(strings.TrimPrefix(g.Name, "g")) // Clients tell nodes apart by their addresses.
	return []string{fmt.Sprintf("%s^M^127.1.%d.%d:1-%s", g.Name, number/250, number%250+1, vacantHost)}
}

// IsVacancy reports whether an entry is one that Vacate has made.
func IsVacancy(entry string) bool { return strings.HasSuffix(entry, ":1-"+vacantHost) }

func (g Group) relist(listed, wanted []string) *zookeeper.Transaction {
	transaction := g.Session.Begin()
	for _, entry := range listed {
		if !slices.Contains(wanted, entry) {
			transaction.Delete(g.ringPath()+"/"+entry, zookeeper.AnyVersion)
		}
	}
	for _, entry := range wanted {
		if !slices.Contains(listed, entry) {
			transaction.Create(g.ringPath()+"/"+entry, nil)
		}
	}
	return transaction
}
