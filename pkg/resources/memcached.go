package resources

import (
	"cmp"
	"maps"
	"net"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	// MemcachedApp is the AppLabel of a cache cluster's objects.
	MemcachedApp = "arcus-memcached"
	// MemcachedContainer is the name of the container that runs ARCUS.
	MemcachedContainer = "memcached"
)

// Memcached builds the objects of an ArcusMemcached.
type Memcached struct {
	Workload
	Platform
	Cache    *arcusv1.ArcusMemcached
	Ensemble zookeeper.Address
	Images   Images
	// ReplicationSettings are the content of the file that spec.replication.configMap names.
	ReplicationSettings []byte
	// AgentHeedsGrace is true if the agent in Images has agentapi.GracePeriods.
	AgentHeedsGrace bool
	// AgentReplicates is true if the agent in Images has agentapi.OpenSourceReplication.
	AgentReplicates bool
	// HasUsers is true if the pods are to mount AuthSecret.
	HasUsers bool
	// HasRouters is true while any are wanted or left, and PublishesRouter if applications are to be told their address.
	HasRouters, PublishesRouter bool
}

// MemcachedWorkload names the objects of an ArcusMemcached.
func MemcachedWorkload(cache *arcusv1.ArcusMemcached) Workload {
	return Workload{
		App: MemcachedApp, Instance: cache.Name, Namespace: cache.Namespace, Name: cache.Name + "-arcus-mc", Grouped: cache.Spec.Replication != nil,
	}
}

// Image returns the server's image.
func (m Memcached) Image() string {
	return cmp.Or(m.Cache.Spec.Image.Name, m.Images.Server)
}

// NodeHost returns the host name of a cache node.
func (m Memcached) NodeHost(ordinal int32) string {
	return m.Host(m.PodName(ordinal), m.ClusterDomain)
}

// NodeName returns the name under which a cache node is mapped to its service code.
func (m Memcached) NodeName(ordinal int32) string {
	return net.JoinHostPort(m.NodeHost(ordinal), strconv.Itoa(arcus.Port))
}

// StatefulSet runs the cache nodes.
func (m Memcached) StatefulSet(replicas int32) *appsv1.StatefulSet {
	return m.statefulSet(replicas, m.PodTemplate())
}

// Service gives the pods their host names. It is headless: balancing over shards would only cause misses.
func (m Memcached) Service() *corev1.Service {
	return m.headlessService(servicePort(MemcachedContainer, arcus.Port))
}

// NetworkPolicy lets in the clients of the spec, the other nodes and the routers.
func (m Memcached) NetworkPolicy() *networkingv1.NetworkPolicy {
	peerPorts := []int32{arcus.Port}
	if m.Grouped {
		peerPorts = append(peerPorts, arcus.ReplicationPort)
	}
	policy := m.networkPolicy(m.Cache.Spec.NetworkPolicy, arcus.Port, peerPorts...)
	if clients := &policy.Spec.Ingress[0].From; m.HasRouters {
		*clients = append(*clients, networkingv1.NetworkPolicyPeer{PodSelector: RouterWorkload(m.Cache).selector()})
	}
	return policy
}

// OwnZookeeper is the ensemble of a cache that names none.
func (m Memcached) OwnZookeeper() *arcusv1.ArcusZookeeper {
	return &arcusv1.ArcusZookeeper{
		ObjectMeta: metav1.ObjectMeta{Name: m.Instance, Namespace: m.Namespace, Labels: m.Labels()},
		Spec: arcusv1.ArcusZookeeperSpec{
			Storage:       arcusv1.Storage{OnDelete: arcusv1.DeleteVolumes},
			Image:         arcusv1.Image{PullSecrets: m.Cache.Spec.Image.PullSecrets},
			NetworkPolicy: m.Cache.Spec.NetworkPolicy,
			Monitoring:    m.Cache.Spec.Monitoring.Common(),
		},
	}
}

// Binding is the Secret that applications take, through envFrom or as a Service Binding.
func (m Memcached) Binding() *corev1.Secret {
	secret := &corev1.Secret{
		ObjectMeta: m.Meta(),
		Type:       "servicebinding.io/arcus",
		Data: map[string][]byte{
			"type":               []byte("arcus"),
			"provider":           []byte(ManagedBy),
			"ARCUS_ADDRESS":      []byte(m.Ensemble.String()),
			"ARCUS_SERVICE_CODE": []byte(m.Cache.ServiceCode()),
		},
	}
	if m.PublishesRouter {
		maps.Copy(secret.Data, m.Router().bindingData())
	}
	return secret
}
