package memcached

import (
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/plan"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// sessions lends one pass the pool's sessions, and remembers which it has used.
type sessions struct {
	pool  *zookeeper.Pool
	owner string
	dial  zookeeper.Dialer
	wake  func()
	used  []zookeeper.Target
}

func (r *Reconciler) newSessions(cache *arcusv1.ArcusMemcached) *sessions {
	return &sessions{
		pool: r.Sessions, owner: arcusv1.ZnodeOwner(client.ObjectKeyFromObject(cache)),
		dial: clusternet.DialerIn(r.Network, cache.Namespace), wake: r.waker.For(cache),
	}
}

// claim never waits for an ensemble, so one that is away delays nobody.
func (s *sessions) claim(spec plan.Spec, ensemble string) (registry.Claim, error) {
	address, err := spec.Reach(ensemble)
	if err != nil {
		return registry.Claim{}, err
	}
	target := zookeeper.Target{Address: address, Scope: plan.Scope(address, spec.Namespace), Dial: s.dial}
	if identity, access := spec.ZooKeeperAccess(ensemble); len(access.Logins) > 0 {
		target.Credentials, target.Access = identity, func() zookeeper.Access { return access }
	}
	s.used = append(s.used, target)
	claim := registry.Claim{Service: spec.Registry(), Owner: s.owner, Adopt: apply.Adopts(spec.Cache)}
	claim.Session, err = s.pool.Session(target, s.owner, s.wake)
	return claim, err
}

func (s *sessions) releaseUnused() { s.pool.Release(s.owner, s.used...) }

// isBetweenSessions reports whether an error only means that the pool has yet to find out if an ensemble is there.
func isBetweenSessions(err error) bool {
	return errors.Is(err, zookeeper.ErrConnecting) || errors.Is(err, zookeeper.ErrDisconnected)
}

// unreachable explains why there is no session.
func unreachable(err error) error {
	if errors.Is(err, zookeeper.ErrConnecting) {
		return err
	}
	return status.Because(arcusv1.ReasonZooKeeperUnreachable, "ZooKeeper is unreachable (%v): check the ensemble and its address", err)
}
