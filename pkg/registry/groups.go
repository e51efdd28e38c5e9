package registry

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Node is a server that is mapped to a service.
type Node struct {
	// Name is its hostname:port.
	Name string
	// Group is its replication group, if the service has those. Clients cannot read a name with a hyphen.
	Group string
}

// mappingChild returns the name of the one child of a node's mapping.
func (s Service) mappingChild(node Node) string {
	if !s.Replicated {
		return s.Code
	}
	host, _, _ := net.SplitHostPort(node.Name)
	return strings.Join([]string{s.Code, node.Group, net.JoinHostPort(host, strconv.Itoa(arcus.ReplicationPort))}, "^")
}

// parseMappingChild is the inverse, as far as it is needed.
func parseMappingChild(child string) (code, group string) {
	code, rest, _ := strings.Cut(child, "^")
	group, _, _ = strings.Cut(rest, "^")
	return code, group
}

func (s Service) groupList() string             { return replicatedRoot + groupLists + "/" + s.Code }
func (s Service) groupPath(group string) string { return s.groupList() + "/" + group }

// Discover returns the service as a client finds it, which looks for a replicated one first.
func Discover(ctx context.Context, session *zookeeper.Session, code string) (Service, error) {
	service := Service{Session: session, Code: code, Replicated: true}
	_, err := session.Get(ctx, service.cacheList())
	service.Replicated = !errors.Is(err, zk.ErrNoNode)
	return service, ignoreMissing(err)
}

// GroupOf returns the group to which a node (hostname:port) is mapped.
func (s Service) GroupOf(ctx context.Context, node string) (string, error) {
	children, err := s.Session.Children(ctx, s.mappingPath(node))
	_, group := parseMappingChild(append(children, "")[0])
	return group, err
}

// ClearGroup removes what a dead server at address (ip:port) has left in its group without being in the ring.
func (s Service) ClearGroup(ctx context.Context, group, address string) error {
	members, err := s.Session.Children(ctx, s.groupPath(group))
	for _, member := range members {
		if err == nil && strings.HasPrefix(member, address+"^") {
			err = s.Session.Delete(ctx, s.groupPath(group)+"/"+member, zookeeper.AnyVersion)
		}
	}
	return err
}

// heldInGroup lists the znodes through which a session takes part in its group's elections.
func (s Service) heldInGroup(ctx context.Context, group string, session int64) (map[string]int32, error) {
	held := map[string]int32{}
	if group == "" {
		return held, nil
	}
	members, err := s.Session.Children(ctx, s.groupPath(group))
	for _, member := range members {
		path := s.groupPath(group) + "/" + member
		node, err := s.Session.Get(ctx, path)
		if ignoreMissing(err) != nil {
			return nil, err
		}
		if err == nil && node.EphemeralOwner == session {
			held[path] = node.Version
		}
	}
	return held, ignoreMissing(err)
}

// ensureGroups refuses a group that others run: their master would wipe our nodes, or ours theirs.
func (c Claim) ensureGroups(ctx context.Context, nodes []Node) error {
	for i, node := range nodes {
		if node.Group != "" && (i == 0 || node.Group != nodes[i-1].Group) {
			if err := c.own(ctx, c.groupPath(node.Group)); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeGroups deletes the owner's groups that none of the nodes is in.
func (c Claim) removeGroups(ctx context.Context, nodes []Node) error {
	if !c.Replicated {
		return nil
	}
	groups, err := c.Session.Children(ctx, c.groupList())
	for _, group := range groups {
		if slices.ContainsFunc(nodes, func(node Node) bool { return node.Group == group }) {
			continue
		}
		node, err := c.Session.Get(ctx, c.groupPath(group))
		if ignoreMissing(err) != nil {
			return err
		}
		if err == nil && parseMark(node.Data).Owner == c.Owner {
			if err := c.removeGroup(ctx, group); err != nil {
				return err
			}
		}
	}
	return ignoreMissing(err)
}

// removeGroup deletes the group's znode last, since a later call finds the group by it.
func (c Claim) removeGroup(ctx context.Context, group string) error {
	if err := c.mayUnmap(ctx); err != nil {
		return err
	}
	if err := c.dissolve(ctx, group); err != nil {
		return err
	}
	return c.deleteTree(ctx, c.groupPath(group))
}
