package registry

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

var openACL = zk.WorldACL(zk.PermAll)

var (
	// Each child of serviceParents belongs to one service.
	serviceParents = []string{
		claimRoot, plainRoot + cacheLists, plainRoot + clientLists, plainRoot + mappings,
		replicatedRoot + cacheLists, replicatedRoot + clientLists, replicatedRoot + groupLists, replicatedRoot + mappings,
	}
	sharedParents = append([]string{"/", plainRoot, replicatedRoot}, serviceParents...)
)

// AccessFor returns who a cache is in ZooKeeper, and the ACLs of its znodes. Clients present no credentials, so all may read them, and
// register as a client. With wholeEnsemble the shared parents count as the cache's too.
func AccessFor(auth *agentapi.Auth, wholeEnsemble bool) (access zookeeper.Access) {
	var writers []zk.ACL
	for _, login := range auth.ZooKeeper {
		access.Logins = append(access.Logins, zookeeper.Digest(login.Name, login.Password))
		writers = append(writers, zk.DigestACL(zk.PermAll, login.Name, login.Password)...)
	}
	if auth.ClosesZnodes {
		access.ACLOf = func(name string) []zk.ACL {
			if others := rightsOfOthers(name, wholeEnsemble); others != zk.PermAll {
				return append(zk.WorldACL(others), writers...)
			}
			return openACL
		}
	}
	return access
}

// rightsOfOthers is asked only about znodes that the cache makes or owns, and about their parents.
func rightsOfOthers(name string, wholeEnsemble bool) int32 {
	below := func(parent string) bool { return strings.HasPrefix(name, parent+"/") }
	switch parent := path.Dir(name); {
	case slices.Contains(sharedParents, name) && !wholeEnsemble:
		return zk.PermAll
	case parent == plainRoot+clientLists || parent == replicatedRoot+clientLists:
		return zk.PermRead | zk.PermCreate | zk.PermDelete
	case slices.Contains(sharedParents, name), slices.ContainsFunc(serviceParents, below):
		return zk.PermRead
	}
	return zk.PermAll
}

// ACLs says where the ACLs of a cache's znodes are not those of its session's Access.
type ACLs struct {
	// Wrong lists those znodes, each before its children.
	Wrong []string
	// Exposed is one of them that gives others more than it should, or "".
	Exposed string
	// Foreign is a list that the cache uses and somebody else has made, or "". It keeps its ACL, on which their nodes may depend.
	Foreign string
}

// CheckACLs looks at all that the owner has registered, and with parents at the shared parents too.
func (c Claim) CheckACLs(ctx context.Context, parents bool) (found ACLs, err error) {
	claim, err := c.Session.Get(ctx, c.claimPath())
	held := parseMark(claim.Data)
	if err != nil || held.Owner != c.Owner {
		return found, ignoreMissing(err)
	}
	for _, parent := range sharedParents {
		if parents && err == nil {
			err = c.checkACL(ctx, parent, false, &found)
		}
	}
	trees := append(c.lists(), c.claimPath())
	for _, node := range held.Nodes {
		trees = append(trees, c.mappingPath(node))
	}
	for _, tree := range trees {
		if err == nil {
			err = c.checkTree(ctx, tree, &found)
		}
	}
	return found, err
}

func (c Claim) checkTree(ctx context.Context, root string, found *ACLs) error {
	node, err := c.Session.Get(ctx, root)
	switch {
	case err != nil:
		return ignoreMissing(err)
	case parseMark(node.Data).Owner == c.Owner:
		return c.checkACL(ctx, root, root != c.clientList(), found)
	case root != c.clientList():
		found.Foreign = root
	}
	return nil
}

func (c Claim) checkACL(ctx context.Context, name string, withChildren bool, found *ACLs) error {
	acl, stat, err := c.Session.Inspect(ctx, name)
	if err != nil {
		return ignoreMissing(err)
	}
	if wanted := c.Session.Access().ACLFor(name); !slices.Equal(acl, wanted) {
		found.Wrong = append(found.Wrong, name)
		if slices.ContainsFunc(acl, func(entry zk.ACL) bool { return entry.Scheme == "world" && entry.Perms&^wanted[0].Perms != 0 }) {
			found.Exposed = name
		}
	}
	if !withChildren || stat.NumChildren == 0 {
		return nil
	}
	children, err := c.Session.Children(ctx, name)
	for _, child := range children {
		if err == nil {
			err = c.checkACL(ctx, name+"/"+child, true, found)
		}
	}
	return ignoreMissing(err)
}

// CorrectACLs tries each of the znodes that CheckACLs has found, and returns the first failure.
func (c Claim) CorrectACLs(ctx context.Context, names []string) (first error) {
	for _, name := range names {
		if err := ignoreMissing(c.Session.SetACL(ctx, name, c.Session.Access().ACLFor(name))); first == nil {
			first = err
		}
	}
	return first
}

// reopen lets the next owner use a list that outlasts this one's credentials.
func (c Claim) reopen(ctx context.Context, list string) error {
	if len(c.Session.Access().Logins) == 0 {
		return nil
	}
	return c.Session.SetACL(ctx, list, openACL)
}
