//go:build integration

package integration

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

// playedLogins is how the kubelet's agents deal with authentication.
type playedLogins struct {
	// known gives the agents that start from now on the capability.
	known bool
	// lagging names a pod whose agent reads its file, but whose server keeps the users that it has.
	lagging string
	// shutOut names the pods that were in the ring while their own credentials could not have changed it.
	shutOut []string
	// watch, unless it is nil, is called before each tick.
	watch func()
}

// playedCredentials is empty for a pod that mounts none.
type playedCredentials struct {
	// file is what the agent has, and applied what the server goes by.
	file, applied *agentapi.Auth
	podVersion    string
}

// followCredentials returns false while a pod lacks the Secret that it mounts. The file is renewed only when the pod changes, for which a
// real kubelet does so at once and not after a minute.
func (k *kubelet) followCredentials(ctx context.Context, pod *corev1.Pod, node *playedNode) (mounted bool) {
	held := &node.credentials
	i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Secret != nil && strings.HasSuffix(v.Secret.SecretName, "-auth") })
	if i >= 0 && held.podVersion != pod.ResourceVersion {
		if file, err := k.mount(ctx, pod.Spec.Volumes[i].Secret); err == nil {
			held.file, held.podVersion = file, pod.ResourceVersion
		}
	}
	if k.logins.known && node.joined && !k.mayChangeRing(node) {
		k.logins.shutOut = append(k.logins.shutOut, pod.Name)
	}
	if held.file == nil {
		return i < 0
	}
	status := &node.status.Auth
	if status.Seen = held.file.Revision; pod.Name != k.logins.lagging {
		// Only a restart makes a plain server admit strangers again.
		held.applied, status.Applied, status.Required = held.file, held.file.Revision, held.file.Required || status.Required && node.group == ""
	}
	return true
}

// mount also logs the scene's session in, which all agents share.
func (k *kubelet) mount(ctx context.Context, volume *corev1.SecretVolumeSource) (*agentapi.Auth, error) {
	secret := &corev1.Secret{}
	if err := admin.Get(ctx, client.ObjectKey{Namespace: k.scene.ID, Name: volume.SecretName}, secret); err != nil {
		return nil, err
	}
	file, err := agentapi.ParseAuth(secret.Data[volume.Items[0].Key])
	if err != nil {
		return nil, err
	}
	for _, login := range file.ZooKeeper {
		if err := k.scene.znodes.AddAuth("digest", []byte(login.Name+":"+login.Password)); err != nil {
			return nil, err
		}
	}
	return file, nil
}

func (k *kubelet) mayChangeRing(node *playedNode) bool {
	acl, _, err := k.scene.znodes.GetACL(node.list)
	own := zk.WorldACL(zk.PermAll)
	if file := node.credentials.file; file != nil {
		for _, login := range file.ZooKeeper {
			own = append(own, zk.DigestACL(zk.PermAll, login.Name, login.Password)...)
		}
	}
	return err != nil || slices.ContainsFunc(acl, func(entry zk.ACL) bool { return slices.Contains(own, entry) })
}

// acl returns that of the node's ring entry.
func (n *playedNode) acl() []zk.ACL {
	if n.credentials.file == nil {
		return zk.WorldACL(zk.PermAll)
	}
	return registry.AccessFor(n.credentials.file, false).ACLFor(cacheList + "/" + n.entry)
}

func (n *playedNode) protection() string {
	switch {
	case n.credentials.file == nil:
		return ""
	case n.status.Auth.Required:
		return "(closed)"
	}
	return "(open)"
}

// user returns the one that the node's server knows by a name, or nil.
func (n *playedNode) user(name string) *agentapi.User {
	if applied := n.credentials.applied; applied != nil {
		if i := slices.IndexFunc(applied.Users, func(user agentapi.User) bool { return user.Name == name }); i >= 0 {
			return &applied.Users[i]
		}
	}
	return nil
}

const refused = "refused"

// rightsOf returns the permissions that a login gets on all nodes, or refused. Where they differ, it lists each answer.
func (k *kubelet) rightsOf(login agentapi.Login) string {
	var answers []string
	k.with(func() {
		for _, node := range k.nodes {
			switch user := node.user(login.Name); {
			case !node.joined:
			case user != nil && reflect.DeepEqual(user.Verifier, agentapi.NewVerifier(login.Password, user.Verifier.Salt)):
				answers = append(answers, strings.Join(user.Permissions, " "))
			default:
				answers = append(answers, refused)
			}
		}
	})
	slices.Sort(answers)
	return strings.Join(slices.Compact(answers), " or ")
}
