package memcached

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/rollout"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// pass is one call of Reconcile. Its steps fill it in; nothing in it outlives the call.
type pass struct {
	*Reconciler
	// Client takes the place of the reconciler's.
	Client  *apply.Guard
	cache   *arcusv1.ArcusMemcached
	key     client.ObjectKey
	owner   string
	now     time.Time
	applier apply.Applier
	fleet   *fleet.Fleet
	// replicas is the wanted number of nodes, or of groups.
	replicas int32

	build resources.Memcached
	// template is nil until the spec has passed its checks.
	template *corev1.PodTemplateSpec

	ensemblesUsed []zookeeper.Target
	claim         registry.Claim
	ring          []registry.Entry
	ringIsKnown   bool
	bindingName   string

	// handovers is nil until it has been read.
	handovers   *registry.Handovers
	lastOutcome *registry.Outcome

	monitoring *status.Feature
	watch      *watch
	// advised is nil unless the cache autoscales.
	advised *int32
}

func (r *Reconciler) observe(ctx context.Context, cache *arcusv1.ArcusMemcached) (*pass, error) {
	workload := resources.MemcachedWorkload(cache)
	observed, err := fleet.Observe(ctx, r.Client, r.Fresh, workload)
	if err != nil {
		return nil, err
	}
	// A settled cluster is asked nothing, unless it matters whether its servers can migrate or have synced.
	observed.AskAgents(ctx, r.Network, func(pod *fleet.Pod) bool {
		return pod.Running() && (!pod.Ready() || awaitsTuning(pod) || cache.Spec.Migration.IsEnabled() || workload.Grouped)
	})
	key, guard := client.ObjectKeyFromObject(cache), &apply.Guard{Client: r.Client, Fresh: r.Fresh, Owner: cache}
	images := observed.ChooseImages(cache.Spec.Image, r.Images)
	return &pass{
		Reconciler: r,
		Client:     guard,
		cache:      cache,
		key:        key,
		watch:      r.watchOf(key),
		owner:      arcusv1.ZnodeOwner(key),
		now:        time.Now(),
		applier:    apply.Applier{Client: guard, Fresh: r.Fresh, Owner: cache},
		fleet:      observed,
		replicas:   wantedReplicas(cache),
		build: resources.Memcached{
			Workload: workload, Platform: r.Platform, Cache: cache, Images: images, AgentHeedsGrace: observed.AgentHeedsGrace(),
		},
	}, nil
}

func (p *pass) checkSpec(ctx context.Context) error {
	if err := p.locateEnsemble(); err != nil {
		return err
	}
	if err := p.build.Check(); err != nil {
		return status.Because(arcusv1.ReasonInvalidSpec, "%v", err)
	}
	if err := p.readReplicationSettings(ctx); err != nil {
		return err
	}
	p.template = new(p.build.PodTemplate())
	for _, set := range p.fleet.Sets() {
		if err := p.applier.CheckOwnership(set); err != nil {
			return err
		}
	}
	return nil
}

// ringSpeaksFor is false without a ring, and for a pod that was started on another ensemble. Then its agent's word counts.
func (p *pass) ringSpeaksFor(pod *fleet.Pod) bool {
	return p.ringIsKnown && pod.Annotation(resources.EnsembleAnnotation) == p.build.EnsembleValue()
}

// serves reports whether a pod is in the ring, and in a group whether it has the data.
func (p *pass) serves(pod *fleet.Pod) bool {
	// A server is back in its group, empty, before the kubelet has noticed that it was gone.
	if !pod.Ready() || p.fleet.Grouped && (pod.Agent == nil || pod.Agent.Phase != agentapi.Joined) {
		return false
	}
	return !p.ringSpeaksFor(pod) || slices.ContainsFunc(p.ring, func(entry registry.Entry) bool { return entry.Address() == pod.CacheAddress() })
}

// fault returns why a pod does not serve, if that is known.
func (p *pass) fault(pod *fleet.Pod) *status.Cause {
	if p.serves(pod) {
		return nil
	}
	return pod.Diagnose(p.now)
}

func (p *pass) outdated(pod *fleet.Pod) bool {
	return p.template != nil && (p.fleet.Outdated(pod, p.template, p.now) || p.tuningOf(pod) == tuningNeedsRestart)
}

// stays reports whether the spec has a place for a pod.
func (p *pass) stays(pod *fleet.Pod) bool {
	if group, seat := p.build.Seat(pod.Ordinal); p.fleet.Grouped {
		return group < p.replicas && seat < p.groupSize()
	}
	return pod.Ordinal < p.replicas
}

func (p *pass) member(pod *fleet.Pod) rollout.Member {
	serving := p.serves(pod)
	return rollout.Member{
		Ordinal: pod.Ordinal, Exists: pod.Exists(), Terminating: pod.Terminating(), Serving: serving, Failing: p.fault(pod) != nil,
		// One that is about to go need not be brought up to date while it serves.
		Outdated: p.outdated(pod) && (p.stays(pod) || !serving),
	}
}

func (p *pass) members() []rollout.Member {
	members := make([]rollout.Member, len(p.fleet.Pods))
	for i, pod := range p.fleet.Pods {
		members[i] = p.member(pod)
	}
	return members
}

func (p *pass) event(eventType, reason, format string, args ...any) {
	status.Record(p.Recorder, p.cache, eventType, status.Because(reason, format, args...))
}
