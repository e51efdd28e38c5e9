package memcached

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

// verdict is what became of the server behind a ring entry.
type verdict int

const (
	mayBeAlive verdict = iota
	containerDied
	podIsGone
)

// evictDeadNodes removes the entries that no agent is left to remove, ahead of their sessions' expiry.
func (p *pass) evictDeadNodes(ctx context.Context) error {
	for _, entry := range p.ring {
		ordinal, ours := p.ordinalOf(entry)
		if !ours {
			continue
		}
		if pod := p.fleet.Pod(ordinal); pod != nil && judge(entry, pod) == mayBeAlive && !moved(entry, pod) {
			continue
		}
		if err := p.evictIfDead(ctx, entry, ordinal); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) ordinalOf(entry registry.Entry) (ordinal int32, ours bool) {
	podName, _, _ := strings.Cut(entry.Host(), ".")
	ordinal, ours = p.build.Ordinal(podName)
	return ordinal, ours && entry.Host() == p.build.NodeHost(ordinal)
}

// evictIfDead reads the entry's session first, so that the proof of death is about that very session.
func (p *pass) evictIfDead(ctx context.Context, entry registry.Entry, ordinal int32) error {
	session, err := p.claim.SessionOf(ctx, entry)
	if err != nil || session == 0 {
		return err
	}
	pod := &fleet.Pod{Name: p.build.PodName(ordinal), Ordinal: ordinal, Object: &corev1.Pod{}}
	err = p.Fresh.Get(ctx, client.ObjectKey{Namespace: p.cache.Namespace, Name: pod.Name}, pod.Object)
	if apierrors.IsNotFound(err) {
		pod.Object = nil
	} else if err != nil {
		return err
	}
	pod.AskAgent(ctx, p.Network)

	switch judge(entry, pod) {
	case mayBeAlive:
		return nil
	case containerDied:
		err = p.claim.Remove(ctx, entry, session)
	case podIsGone:
		err = p.claim.Evict(ctx, p.build.NodeName(ordinal), entry, session)
	}
	if err == nil {
		p.event(corev1.EventTypeWarning, "NodeEvicted", "Took dead node %s (pod %s) out of the ring", entry.Address(), pod.Name)
	}
	return err
}

// judge takes no silence for proof: a pod's status trails what happens in it by a second or more.
func judge(entry registry.Entry, pod *fleet.Pod) verdict {
	switch {
	case !pod.Exists() || pod.Object.Spec.NodeName == "":
		return podIsGone
	case moved(entry, pod):
		if pod.Agent != nil || pod.Object.Status.Phase == corev1.PodPending {
			return podIsGone
		}
	case pod.Died() && pod.Agent == nil:
		return containerDied
	}
	return mayBeAlive
}

// moved reports whether the pod of that name now has another address than the entry.
func moved(entry registry.Entry, pod *fleet.Pod) bool {
	return pod.IPv4() != "" && entry.Address() != pod.CacheAddress()
}
