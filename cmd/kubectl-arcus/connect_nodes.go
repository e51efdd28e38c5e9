package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/router"
)

const revocationInterval = 2 * time.Second

// nodeTunnels leads to a cache's nodes. It asks Kubernetes anew for each connection, since pods and logins come and go.
type nodeTunnels struct {
	*plugin
	cache *arcusv1.ArcusMemcached
}

// checkRights fails at the start for what would fail each request. Other faults may pass, and are reported as they come.
func (n nodeTunnels) checkRights(ctx context.Context) error {
	observed, err := fleet.Read(ctx, n.client, resources.MemcachedWorkload(n.cache))
	if err != nil {
		return explainForbidden(err, "list pods", n.cache.Namespace)
	}
	if _, err := n.readAuth(ctx, n.cache); err != nil || len(observed.Pods) == 0 {
		return err
	}
	// A tunnel's error does not tell a refusal from other faults.
	review := &authorizationv1.SelfSubjectAccessReview{}
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Namespace: n.cache.Namespace, Verb: "create", Resource: "pods", Subresource: "portforward", Name: observed.Pods[0].Name,
	}
	if n.client.Create(ctx, review) == nil && !review.Status.Allowed {
		return missingRight("create pods/portforward", n.cache.Namespace)
	}
	return nil
}

func (n nodeTunnels) connect(ctx context.Context, address string) (net.Conn, error) {
	observed, err := fleet.Read(ctx, n.client, resources.MemcachedWorkload(n.cache))
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(observed.Pods, func(pod *fleet.Pod) bool { return pod.CacheAddress() == address }); i >= 0 {
		return n.pods.DialPod(ctx, observed.Pods[i].Object, arcus.Port)
	}
	// The address of a pod that is gone may be anybody's, in the cluster or on this machine's network.
	ring, err := n.readRing(ctx, n.cache)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(ring, func(entry registry.Entry) bool { return entry.Address() == address && isOutside(n.cache, entry) }) {
		return nil, fmt.Errorf("no pod of %s has this address", n.cache.Name)
	}
	return n.pods.Dial(ctx, n.cache.Namespace, address)
}

func isOutside(cache *arcusv1.ArcusMemcached, entry registry.Entry) bool {
	return !entry.IsVacancy() && podOf(cache, entry) == ""
}

// logIn is called only for a node that offers logins.
func (n nodeTunnels) logIn(ctx context.Context, conn *arcus.Conn) error {
	auth, err := n.readAuth(ctx, n.cache)
	if auth == nil {
		return cmp.Or(err, fmt.Errorf("the Secret %s is missing, or you may not get it", authSecretName(n.cache)))
	}
	return arcus.LoginAs(auth.Login.Name, auth.Login.Password)(ctx, conn)
}

// followRevocations reconnects when the operator finds connections with a login that has ended. If they stayed, it would restart their pods.
func (p *plugin) followRevocations(ctx context.Context, cache *arcusv1.ArcusMemcached, r *router.Router) {
	var handled string
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		current := &arcusv1.ArcusMemcached{}
		if p.client.Get(ctx, client.ObjectKeyFromObject(cache), current) != nil {
			return // The tunnels pass through the same API server, and say what is wrong with it.
		}
		i := slices.IndexFunc(current.Status.Conditions, func(c metav1.Condition) bool { return c.Reason == arcusv1.ReasonRevoking })
		if i >= 0 && current.Status.Conditions[i].Message != handled {
			handled = current.Status.Conditions[i].Message
			r.RenewConnections()
		}
	}, revocationInterval)
}
