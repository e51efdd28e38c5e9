package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/keyring"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// Operator is how the operator is set up.
type Operator struct {
	Platform       resources.Platform
	AllowedServers zookeeper.Allowlist
	CleanupTimeout time.Duration
}

// Spec is what a resource asks for, after the checks that the API server cannot make.
type Spec struct {
	// Memcached builds the objects. It has no Ensemble if that address is refused.
	resources.Memcached
	// Replicas is the wanted number of nodes, or of groups.
	Replicas int32
	// Template is nil if there is a Refusal.
	Template *corev1.PodTemplateSpec
	// Refusal is why the spec cannot be applied.
	Refusal error
	// Keyring is the stored one among the Secrets, or nil.
	Keyring *keyring.Keyring
	Secrets Secrets

	operator Operator
	topology topology
	// routerImage is the one that the routers are to run, which they may have kept from an earlier operator.
	routerImage, offeredRouterImage string
}

// Settings is the ConfigMap that spec.replication.configMap names, or why it could not be read.
type Settings struct {
	ConfigMap corev1.ConfigMap
	Err       error
}

// CheckSpec takes the images that the fleet has chosen.
func CheckSpec(cache *arcusv1.ArcusMemcached, operator Operator, f *fleet.Fleet, images resources.Images, settings *Settings) Spec {
	ensemble, badAddress := locateEnsemble(cache, operator)
	file, badSettings := settings.file(cache)
	spec := Spec{
		Memcached: resources.Memcached{
			Workload: f.Workload, Platform: operator.Platform, Cache: cache, Ensemble: ensemble,
			Images: images, AgentHeedsGrace: f.AgentHeedsGrace(), AgentReplicates: f.AgentReplicates(), ReplicationSettings: file,
		},
		Replicas: wantedReplicas(cache),
		operator: operator,
		topology: topologyOf(cache),
	}
	if spec.Refusal = cmp.Or(badAddress, checkLimits(spec.Memcached), badSettings, checkOwnership(cache, f)); spec.Refusal == nil {
		spec.Template = new(spec.PodTemplate())
	}
	return spec
}

func locateEnsemble(cache *arcusv1.ArcusMemcached, operator Operator) (zookeeper.Address, error) {
	if name := cache.ZookeeperName(); name != "" {
		return resources.ZookeeperAddress(name, cache.Namespace, operator.Platform.ClusterDomain), nil
	}
	address, err := zookeeper.ParseAddress(cache.Spec.ZookeeperServers...)
	if err != nil {
		return zookeeper.Address{}, status.Because(arcusv1.ReasonInvalidSpec, "spec.zookeeperServers: %v", err)
	}
	if err := operator.AllowedServers.Check(address); err != nil {
		return zookeeper.Address{}, status.Because(arcusv1.ReasonEnsembleNotAllowed, "spec.zookeeperServers: %v", err)
	}
	return address, nil
}

func checkLimits(build resources.Memcached) error {
	if err := build.Check(); err != nil {
		return status.Because(arcusv1.ReasonInvalidSpec, "%v", err)
	}
	return nil
}

func checkOwnership(cache *arcusv1.ArcusMemcached, f *fleet.Fleet) error {
	for _, set := range f.Sets() {
		if err := (apply.Applier{Owner: cache}).CheckOwnership(set); err != nil {
			return err
		}
	}
	return nil
}

func (s *Settings) file(cache *arcusv1.ArcusMemcached) ([]byte, error) {
	if s == nil {
		return nil, nil
	}
	source := cache.Spec.Replication.WithDefaults().ConfigMap
	text, isText := s.ConfigMap.Data[source.Key]
	binary, isBinary := s.ConfigMap.BinaryData[source.Key]
	switch {
	case apierrors.IsNotFound(s.Err):
		return nil, status.Because(arcusv1.ReasonInvalidSpec,
			"ConfigMap %s, which spec.replication.configMap names, does not exist: create it, or remove that field, which only ARCUS Enterprise reads", source.Name)
	case s.Err == nil && !isText && !isBinary:
		return nil, status.Because(arcusv1.ReasonInvalidSpec,
			"ConfigMap %s has no key %s: add it, or correct spec.replication.configMap.key", source.Name, source.Key)
	}
	return slices.Concat(binary, []byte(text)), s.Err
}

// Registry returns the service that the cache's nodes make up, without a session.
func (s Spec) Registry() registry.Service {
	return registry.Service{Code: s.Cache.ServiceCode(), Replicated: s.topology.usesReplicatedTree()}
}

// Reach returns the way to an ensemble, or why the operator must not go there. Whoever can edit the spec can also edit the
// annotation that lists the former ones.
func (s Spec) Reach(ensemble string) (zookeeper.Address, error) {
	if ensemble == s.EnsembleValue() {
		return s.Ensemble, nil
	}
	address, err := zookeeper.ParseAddress(ensemble)
	if err != nil {
		return address, err
	}
	return address, s.operator.AllowedServers.Check(address)
}

// IsRegistered reports whether the resource records the ensemble that its spec names.
func (s Spec) IsRegistered() bool {
	return slices.Contains(s.Cache.RegisteredOn(), s.EnsembleValue()) && controllerutil.ContainsFinalizer(s.Cache, arcusv1.UnregisterFinalizer)
}

// OrdinalOf returns the pod that a ring entry names, if that is one of this cache.
func (s Spec) OrdinalOf(entry registry.Entry) (ordinal int32, ours bool) {
	ordinal, ours = s.Ordinal(podOf(entry.Host()))
	return ordinal, ours && entry.Host() == s.NodeHost(ordinal)
}

// podOf returns the name of the pod with a host name.
func podOf(host string) string {
	pod, _, _ := strings.Cut(host, ".")
	return pod
}
