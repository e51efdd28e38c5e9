package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/ring"
)

// replica plays the Enterprise server, of which only the znodes and the replies to clients are public. The member that
// entered the group first is its master.
type replica struct {
	identity
	server *server
	conn   *zk.Conn
	// list is the cache list, and seats the group's znode.
	list, seats, group, listenAddress string

	// mu orders writes among themselves and against changes of role.
	mu   sync.Mutex
	role string
	seat string
	// members are the children of seats, the master first.
	members []string
	journal []string
	slaves  []net.Conn
	master  net.Conn
}

var openACL = zk.WorldACL(zk.PermAll)

// joinGroup enters the group or exits.
func joinGroup(s *server) *replica {
	target := parseEnsemble(s.ensemble)
	r := &replica{identity: identify(target.servers, s.port), server: s}
	if err := r.join(target.servers, target.root()+"_repl"); err != nil {
		exit(exitProtocol, "cannot join: %v", err)
	}
	return r
}

func (r *replica) join(servers []string, root string) (err error) {
	if r.conn, err = connect(servers, r.server.sessionTimeout, exitOnExpiry); err != nil {
		return err
	}
	child, err := r.findMapping(r.conn, root)
	fields := strings.Split(child, "^")
	if err != nil || len(fields) < 3 {
		return cmp.Or(err, errors.New("the mapping is not code^group^host:port"))
	}
	r.group, r.listenAddress = fields[1], fields[2]
	r.list, r.seats = root+"/cache_list/"+fields[0], root+"/group_list/"+fields[0]+"/"+r.group
	if err := errors.Join(r.listenForSlaves(), r.takeSeat()); err != nil {
		return err
	}
	changed, err := r.settle()
	go r.follow(changed)
	return err
}

func (r *replica) takeSeat() error {
	path, err := r.conn.Create(r.seats+"/"+r.address()+"^"+r.listenAddress+"^", nil, zk.FlagEphemeralSequential, openACL)
	r.seat = strings.TrimPrefix(path, r.seats+"/")
	return err
}

func (r *replica) follow(changed <-chan zk.Event) {
	for {
		select {
		case <-changed:
		case <-time.After(time.Second): // The master may not have been listening yet.
		}
		var err error
		if changed, err = r.settle(); err != nil {
			log.Print(err)
		}
	}
}

// settle takes the role that the order of the seats gives.
func (r *replica) settle() (<-chan zk.Event, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	members, _, changed, err := r.conn.ChildrenW(r.seats)
	if err != nil {
		return nil, err
	}
	sequence := func(member string) string { return member[strings.LastIndex(member, "^"):] }
	slices.SortFunc(members, func(a, b string) int { return strings.Compare(sequence(a), sequence(b)) })
	if !slices.Contains(members, r.seat) {
		exit(exitTempFail, "this node is no longer in its group")
	}
	if r.members != nil && r.members[0] != members[0] {
		r.dropLinks()
	}
	if r.members = members; members[0] == r.seat {
		return changed, r.listAs("M")
	}
	return changed, errors.Join(r.listAs("S"), r.copyMaster(strings.Split(members[0], "^")[1]))
}

func (r *replica) listAs(role string) error {
	if role == r.role {
		return nil
	}
	path := func(role string) string { return fmt.Sprintf("%s/%s^%s^%s", r.list, r.group, role, r.entry()) }
	requests := []any{&zk.CreateRequest{Path: path(role), Acl: openACL, Flags: zk.FlagEphemeral}}
	if r.role != "" {
		requests = append(requests, &zk.DeleteRequest{Path: path(r.role), Version: -1})
	}
	_, err := r.conn.Multi(requests...)
	if err == nil {
		r.role = role
	}
	return err
}

// switchOver steps down and goes to the end of the queue.
func (r *replica) switchOver() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.server.cannotSwitchOver {
		return unknownCommand
	}
	if r.role != "M" || len(r.slaves) == 0 {
		return "SERVER_ERROR no slave to switch to"
	}
	former := r.seat
	if err := cmp.Or(r.listAs("S"), r.takeSeat(), r.conn.Delete(r.seats+"/"+former, -1)); err != nil {
		exit(exitProtocol, "cannot switch over: %v", err)
	}
	return "OK"
}

// scrub goes by the ring of the groups.
func (r *replica) scrub() string {
	groups, _, err := r.conn.Children(r.list)
	if err != nil {
		return "SERVER_ERROR " + err.Error()
	}
	for i := range groups {
		groups[i], _, _ = strings.Cut(groups[i], "^")
	}
	current := ring.New(groups)
	r.server.store.sweep(func(key string) bool { return current.Owner(key) != r.group })
	return "OK"
}
