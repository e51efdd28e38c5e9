package memcached

import (
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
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
	cache   *arcusv1.ArcusMemcached
	owner   string
	now     time.Time
	applier apply.Applier
	fleet   *fleet.Fleet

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
}

// ownerName marks a resource's znodes. It holds no UID, which a restore from backup would change.
func ownerName(key client.ObjectKey) string {
	return "ArcusMemcached " + key.String()
}

func (r *Reconciler) observe(ctx context.Context, cache *arcusv1.ArcusMemcached) (*pass, error) {
	workload := resources.MemcachedWorkload(cache)
	observed, err := fleet.Observe(ctx, r.Client, r.Fresh, workload)
	if err != nil {
		return nil, err
	}
	// A settled cluster is asked nothing, unless it matters whether its servers can migrate.
	observed.AskAgents(ctx, r.Network, func(pod *fleet.Pod) bool {
		return !pod.Ready() || awaitsTuning(pod) || cache.Spec.Migration.IsEnabled()
	})
	return &pass{
		Reconciler: r,
		cache:      cache,
		owner:      ownerName(client.ObjectKeyFromObject(cache)),
		now:        time.Now(),
		applier:    apply.Applier{Client: r.Client, Fresh: r.Fresh, Owner: cache},
		fleet:      observed,
		build: resources.Memcached{
			Workload: workload, Platform: r.Platform, Cache: cache, Images: observed.ChooseImages(cache.Spec.Image, r.Images),
		},
	}, nil
}

func (p *pass) checkSpec(context.Context) error {
	if err := p.locateEnsemble(); err != nil {
		return err
	}
	if err := p.build.Check(); err != nil {
		return status.Because(arcusv1.ReasonInvalidSpec, "%v", err)
	}
	p.template = new(p.build.PodTemplate())
	if p.fleet.Set != nil {
		return p.applier.CheckOwnership(p.fleet.Set)
	}
	return nil
}

// serves reports whether a pod is in the ring. The ring at hand says nothing about a pod that was started
// on another ensemble; there, and without a ring, its agent's word counts.
func (p *pass) serves(pod *fleet.Pod) bool {
	if !p.ringIsKnown || pod.Annotation(resources.EnsembleAnnotation) != p.build.EnsembleValue() {
		return pod.Ready()
	}
	return pod.Ready() && slices.ContainsFunc(p.ring, func(entry registry.Entry) bool { return entry.Address() == addressOf(pod) })
}

func addressOf(pod *fleet.Pod) string {
	return net.JoinHostPort(pod.IPv4(), strconv.Itoa(arcus.Port))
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

func (p *pass) members() []rollout.Member {
	members := make([]rollout.Member, len(p.fleet.Pods))
	for i, pod := range p.fleet.Pods {
		members[i] = rollout.Member{
			Ordinal: pod.Ordinal, Exists: pod.Exists(), Terminating: pod.Terminating(),
			Serving: p.serves(pod), Failing: p.fault(pod) != nil, Outdated: p.outdated(pod),
		}
		// One that is about to go need not be brought up to date while it serves.
		if pod.Ordinal >= *p.cache.Spec.Replicas && members[i].Serving {
			members[i].Outdated = false
		}
	}
	return members
}

func (p *pass) event(eventType, reason, format string, args ...any) {
	status.Record(p.Recorder, p.cache, eventType, status.Because(reason, format, args...))
}
