package memcached

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const reasonZnodesLeft = "ZnodesLeft"

// finalize stops the nodes, then removes their znodes, then lets the resource go.
func (p *pass) finalize(ctx context.Context) error {
	if !controllerutil.ContainsFinalizer(p.cache, arcusv1.UnregisterFinalizer) {
		return status.ErrFinalized
	}
	if p.orphansItsPods() {
		p.event(corev1.EventTypeNormal, reasonZnodesLeft, "The nodes keep running, so their znodes stay")
	} else {
		if err := p.stopNodes(ctx); err != nil || len(p.fleet.Sets()) > 0 || p.fleet.Count() > 0 {
			return err
		}
		if err := p.fleet.Confirm(ctx, p.Fresh, p.cache); err != nil {
			return err
		}
		if err := p.leaveAll(ctx); err != nil {
			return err
		}
	}
	if err := p.recordEnsembles(ctx, nil); err != nil {
		return err
	}
	return status.ErrFinalized
}

func (p *pass) stopNodes(ctx context.Context) error {
	if p.fleet.Grouped {
		return p.applyGroups(ctx)
	}
	return p.applier.Remove(ctx, &appsv1.StatefulSet{ObjectMeta: p.build.Meta()})
}

func (p *pass) orphansItsPods() bool {
	return controllerutil.ContainsFinalizer(p.cache, metav1.FinalizerOrphanDependents) ||
		slices.ContainsFunc(p.fleet.Sets(), func(set *appsv1.StatefulSet) bool { return !metav1.IsControlledBy(set, p.cache) })
}

func (p *pass) leaveAll(ctx context.Context) error {
	if p.cache.ZookeeperName() != "" {
		// An ensemble that goes with the cache, or has gone before it, is not worth waiting for.
		ensemble, err := p.managedEnsemble(ctx, p.Fresh)
		if err != nil || ensemble == nil || metav1.IsControlledBy(ensemble, p.cache) {
			return err
		}
		if err := p.locateEnsemble(); err != nil {
			return err
		}
	}
	for _, ensemble := range p.cache.RegisteredOn() {
		if err := p.leave(ctx, ensemble, p.cache.DeletionTimestamp.Time); err != nil {
			return err
		}
	}
	return nil
}

// leaveFormerEnsembles cleans up after a change of spec.zookeeperServers, once no pod uses the old value.
func (p *pass) leaveFormerEnsembles(ctx context.Context) error {
	current := p.build.EnsembleValue()
	onFormer := func(pod *fleet.Pod) bool { return pod.Annotation(resources.EnsembleAnnotation) != current }
	if len(p.cache.RegisteredOn()) == 1 || slices.ContainsFunc(p.fleet.Pods, onFormer) {
		return nil
	}
	var movedAt time.Time
	for _, pod := range p.fleet.Pods {
		if created := pod.Object.CreationTimestamp.Time; created.After(movedAt) {
			movedAt = created
		}
	}
	for _, ensemble := range p.cache.RegisteredOn() {
		if ensemble != current {
			if err := p.leave(ctx, ensemble, movedAt); err != nil {
				return err
			}
		}
	}
	return p.recordEnsembles(ctx, []string{current})
}

// leave removes the resource's znodes from an ensemble, and gives up CleanupTimeout after since.
func (p *pass) leave(ctx context.Context, ensemble string, since time.Time) error {
	err := p.release(ctx, ensemble)
	if err == nil || errors.Is(err, zookeeper.ErrConnecting) || errors.Is(err, status.ErrRetry) {
		return err
	}
	if p.now.Sub(since) < p.CleanupTimeout {
		return status.Because(arcusv1.ReasonZooKeeperUnreachable,
			"cannot remove the znodes from %s (%v): giving up after %s", ensemble, err, p.CleanupTimeout)
	}
	p.event(corev1.EventTypeWarning, reasonZnodesLeft,
		"Gave up removing the znodes of service code %s from %s (%v): remove them by hand", p.cache.ServiceCode(), ensemble, err)
	return nil
}

func (p *pass) release(ctx context.Context, ensemble string) error {
	address, err := zookeeper.ParseAddress(ensemble)
	if err != nil {
		return err
	}
	// Whoever can edit the spec can edit the annotation that this came from.
	if err := p.AllowedServers.Check(address); err != nil && ensemble != p.build.EnsembleValue() {
		return err
	}
	claim, err := p.claimOn(address)
	if err != nil {
		return err
	}
	if p.claim.Session != nil {
		if same, err := p.claim.SameAs(ctx, claim); same || err != nil {
			return err
		}
	}
	kept, err := claim.Withdraw(ctx, func(entry registry.Entry) bool {
		_, ours := p.ordinalOf(entry)
		return ours
	})
	if len(kept) > 0 {
		p.event(corev1.EventTypeNormal, reasonZnodesLeft, "Kept %s, which clients or other nodes still use", strings.Join(kept, " and "))
	}
	return err
}
