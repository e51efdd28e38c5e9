package memcached

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func (p *pass) readHandovers(ctx context.Context) error {
	handovers, err := p.claim.Handovers(ctx)
	if err == nil {
		p.handovers = &handovers
	}
	return err
}

// applyMigration precedes every change to the pods, whose agents look it up when they join or leave.
func (p *pass) applyMigration(ctx context.Context) (err error) {
	var migration *agentapi.Migration
	if wanted := p.cache.Spec.Migration; wanted.IsEnabled() && p.replicas > 0 && p.build.Ensemble.Chroot == "" {
		migration = &agentapi.Migration{BytesPerSecond: int64(wanted.RateLimitKBPerSecond) << 10, TimeLimitSeconds: wanted.WithDefaults().TimeLimitSeconds}
	}
	if err := p.claim.SetMigration(ctx, *p.handovers, migration); err != nil {
		return err
	}
	p.lastOutcome, err = p.claim.TakeOutcomes(ctx, *p.handovers, p.announceOutcome)
	return err
}

// withdrawMigration keeps the nodes of a deleted cluster from passing their keys round. If ZooKeeper cannot be told,
// they cannot do that either.
func (p *pass) withdrawMigration(ctx context.Context) error {
	if p.fleet.Count() == 0 || p.orphansItsPods() || p.locateEnsemble() != nil {
		return nil
	}
	claim, err := p.claimOn(p.build.Ensemble)
	if err == nil {
		if handovers, readErr := claim.Handovers(ctx); readErr == nil {
			_ = claim.SetMigration(ctx, handovers, nil) // The next pass tries again.
		}
	}
	if errors.Is(err, zookeeper.ErrConnecting) && p.cache.Spec.Migration.IsEnabled() {
		return err
	}
	return nil
}

// migrationObstacle returns why nodes join and leave without their keys whatever the spec says, or nil.
func (p *pass) migrationObstacle() *status.Cause {
	if p.build.Ensemble.Chroot != "" {
		return status.Because(arcusv1.ReasonEnsembleHasChroot,
			"a server that was filled outside the ring cannot join under a chroot, so no keys move: use spec.zookeeperServers without one")
	}
	for _, pod := range p.fleet.Pods {
		if pod.Agent != nil && pod.Agent.TooOldToMigrate {
			return status.Because(arcusv1.ReasonServerTooOld,
				"the server of pod %s cannot list its keys, so none move: set spec.image.name to ARCUS 1.13.4 or later", pod.Name)
		}
	}
	return p.fleet.RequireAgent(agentapi.KeyMigration, "spec.migration")
}

// wantedSize is spec.replicas, and one more while nodes have to hand their keys on in order to restart.
func (p *pass) wantedSize() int32 {
	if p.needsExtraNode() && p.cache.Annotations[arcusv1.NoRoomAnnotation] != p.templateHash() {
		return p.replicas + 1
	}
	return p.replicas
}

func (p *pass) needsExtraNode() bool {
	// Keys are in the ring of one ensemble, so a move to another carries none.
	return p.cache.Spec.Migration.IsEnabled() && p.migrationObstacle() == nil && slices.ContainsFunc(p.fleet.Pods, func(pod *fleet.Pod) bool {
		return pod.Ordinal < p.replicas && p.outdated(pod) && (pod.Ready() || pod.Terminating() && p.fleet.Size() > p.replicas) &&
			pod.Annotation(resources.EnsembleAnnotation) == p.build.EnsembleValue()
	})
}

func (p *pass) templateHash() string {
	return p.template.Annotations[resources.TemplateHashAnnotation]
}

// noteLackOfRoom lets an update go on without its extra node. That pod has to go, or it would take the place of the first
// one that restarts; the note keeps it from being made again.
func (p *pass) noteLackOfRoom(ctx context.Context) error {
	_, noted := p.cache.Annotations[arcusv1.NoRoomAnnotation]
	givesUp := p.hasWaitedForRoom()
	if !givesUp && (!noted || slices.ContainsFunc(p.fleet.Pods, p.outdated)) {
		return nil
	}
	patch := client.MergeFromWithOptions(p.cache.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if givesUp {
		metav1.SetMetaDataAnnotation(&p.cache.ObjectMeta, arcusv1.NoRoomAnnotation, p.templateHash())
		p.event(corev1.EventTypeWarning, "NoRoom", "Updating without an extra node, for which there is no room: a full cache loses keys")
	} else {
		delete(p.cache.Annotations, arcusv1.NoRoomAnnotation)
	}
	return p.Client.Patch(ctx, p.cache, patch)
}

func (p *pass) hasWaitedForRoom() bool {
	extra, degraded := p.fleet.Pod(p.replicas), meta.FindStatusCondition(p.cache.Status.Conditions, arcusv1.ConditionDegraded)
	if p.wantedSize() == p.replicas || extra == nil || degraded == nil || degraded.Status != metav1.ConditionTrue {
		return false
	}
	fault := p.fault(extra)
	return fault != nil && (fault.Reason == arcusv1.ReasonUnschedulable || fault.Reason == arcusv1.ReasonPodRejected) &&
		p.now.Sub(degraded.LastTransitionTime.Time) > time.Duration(p.cache.Spec.Migration.WithDefaults().TimeLimitSeconds)*time.Second
}
