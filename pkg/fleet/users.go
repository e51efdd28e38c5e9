package fleet

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// UsersOf lists the caches of its own namespace that use an ArcusZookeeper, by name.
func UsersOf(ctx context.Context, reader client.Reader, ensemble client.Object) ([]*arcusv1.ArcusMemcached, error) {
	caches, err := ListCaches(ctx, reader, ensemble.GetNamespace())
	return slices.DeleteFunc(caches, func(cache *arcusv1.ArcusMemcached) bool { return !Uses(cache, ensemble) }), err
}

// ListCaches returns those of a namespace, or with "" of all, by namespace and name.
func ListCaches(ctx context.Context, reader client.Reader, namespace string) (caches []*arcusv1.ArcusMemcached, err error) {
	var list arcusv1.ArcusMemcachedList
	if err = reader.List(ctx, &list, client.InNamespace(namespace)); apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil, nil // An uninstall has removed the caches' CRD first.
	}
	for i := range list.Items {
		caches = append(caches, &list.Items[i])
	}
	slices.SortFunc(caches, func(a, b *arcusv1.ArcusMemcached) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return caches, err
}

// Uses reports whether a cache names an ArcusZookeeper, one of its Services or one of its pods, or has yet to move away from those.
func Uses(cache *arcusv1.ArcusMemcached, ensemble client.Object) bool {
	if cache.Namespace == ensemble.GetNamespace() && cache.ZookeeperName() == ensemble.GetName() {
		return true
	}
	peers := resources.ZookeeperWorkload(ensemble.GetName(), ensemble.GetNamespace()).Name
	for _, address := range AddressesOf(cache) {
		for _, server := range address.Servers {
			host, _, _ := net.SplitHostPort(server)
			if clusternet.NamesService(host, cache.Namespace, ensemble.GetNamespace(), peers, peers+"-client") {
				return true
			}
		}
	}
	return false
}

// ShowsUse reports whether an ensemble's ring of a cache's service code, and the owner of the claim to it, show that the cache uses it.
func ShowsUse(cache *arcusv1.ArcusMemcached, ring []registry.Entry, owner, clusterDomain string) bool {
	nodes := resources.MemcachedWorkload(cache).Host("", clusterDomain)
	if slices.ContainsFunc(ring, func(entry registry.Entry) bool { return strings.HasSuffix(entry.Host(), nodes) }) {
		return true
	}
	// A restored copy has the claims too, so a claim counts only if the nodes are in no other ring. The status lags behind the spec.
	stopping := cache.DeletionTimestamp != nil || ptr.Deref(cache.Spec.Replicas, 1) == 0
	servesElsewhere := !stopping && meta.IsStatusConditionTrue(cache.Status.Conditions, arcusv1.ConditionAvailable)
	return owner == arcusv1.ZnodeOwner(client.ObjectKeyFromObject(cache)) && !servesElsewhere
}

// AddressesOf returns the ensemble in a cache's spec.zookeeperServers, and those that may hold its znodes.
func AddressesOf(cache *arcusv1.ArcusMemcached) (addresses []zookeeper.Address) {
	for _, text := range append(cache.RegisteredOn(), strings.Join(cache.Spec.ZookeeperServers, ",")) {
		if address, err := zookeeper.ParseAddress(text); err == nil { // A cache cannot use any other.
			addresses = append(addresses, address)
		}
	}
	return addresses
}
