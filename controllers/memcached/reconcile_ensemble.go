package memcached

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/ownensemble"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/status"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func (p *pass) locateEnsemble() (err error) {
	if name := p.cache.ZookeeperName(); name != "" {
		p.build.Ensemble = resources.ZookeeperAddress(name, p.cache.Namespace, p.Platform.ClusterDomain)
		return nil
	}
	if p.build.Ensemble, err = zookeeper.ParseAddress(p.cache.Spec.ZookeeperServers...); err != nil {
		return status.Because(arcusv1.ReasonInvalidSpec, "spec.zookeeperServers: %v", err)
	}
	if err := p.AllowedServers.Check(p.build.Ensemble); err != nil {
		return status.Because(arcusv1.ReasonEnsembleNotAllowed, "spec.zookeeperServers: %v", err)
	}
	return nil
}

func (p *pass) applyOwnEnsemble(ctx context.Context) error {
	if !p.cache.HasOwnZookeeper() {
		return nil
	}
	// One that was deleted by itself keeps serving until this cache is gone.
	own, err := p.managedEnsemble(ctx, p.Client)
	if err != nil || own != nil && own.DeletionTimestamp != nil && metav1.IsControlledBy(own, p.cache) {
		return err
	}
	own = ownensemble.New(p.build.OwnZookeeper(), &p.cache.Spec)
	if err = p.applier.Apply(ctx, own); err == nil {
		if adjusted := ownensemble.Adjusted(own, &p.cache.Spec); !equality.Semantic.DeepEqual(own, adjusted) {
			err = p.Client.Update(ctx, adjusted)
		}
	}
	switch cause, expected := errors.AsType[*status.Cause](err); {
	case expected && cause.Reason == arcusv1.ReasonNotOwned:
		return status.Because(cause.Reason, "%v; to share it, create this resource again with spec.zookeeperRef", cause)
	case apierrors.IsInvalid(err):
		return status.Because(arcusv1.ReasonInvalidSpec, "correct spec.zookeeper: %v", err)
	}
	return err
}

// managedEnsemble returns the ArcusZookeeper that the cache uses, or nil if that does not exist.
func (p *pass) managedEnsemble(ctx context.Context, reader client.Reader) (*arcusv1.ArcusZookeeper, error) {
	ensemble := &arcusv1.ArcusZookeeper{}
	err := reader.Get(ctx, client.ObjectKey{Namespace: p.cache.Namespace, Name: p.cache.ZookeeperName()}, ensemble)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return ensemble, err
}

// awaitManagedEnsemble passes on what an ArcusZookeeper says about itself, which is more than a failed
// connection would.
func (p *pass) awaitManagedEnsemble(ctx context.Context) error {
	name := p.cache.ZookeeperName()
	if name == "" {
		return nil
	}
	ensemble, err := p.managedEnsemble(ctx, p.Client)
	switch {
	case err != nil:
		return err
	case ensemble == nil && !p.cache.HasOwnZookeeper():
		return status.Because(arcusv1.ReasonZooKeeperUnreachable, "ArcusZookeeper %s, which spec.zookeeperRef names, does not exist: create it", name)
	case ensemble == nil:
	case meta.IsStatusConditionTrue(ensemble.Status.Conditions, arcusv1.ConditionAvailable):
		return nil
	case meta.IsStatusConditionTrue(ensemble.Status.Conditions, arcusv1.ConditionDegraded):
		if p.cache.HasOwnZookeeper() {
			name += ", which spec.zookeeper adjusts"
		}
		return status.Because(arcusv1.ReasonZooKeeperUnreachable, "ArcusZookeeper %s: %s", name, ensemble.Status.Message)
	}
	return status.Because(arcusv1.ReasonStarting, "waiting for ArcusZookeeper %s", name)
}

func (p *pass) connect(context.Context) (err error) {
	if p.claim, err = p.claimOn(p.build.Ensemble); err == nil || errors.Is(err, zookeeper.ErrConnecting) {
		return err
	}
	return status.Because(arcusv1.ReasonZooKeeperUnreachable, "ZooKeeper is unreachable (%v): check the ensemble and its address", err)
}

// claimOn never waits for an ensemble, so one that is away delays nobody.
func (p *pass) claimOn(address zookeeper.Address) (registry.Claim, error) {
	target := zookeeper.Target{
		Address: address, Scope: scopeOf(address, p.cache.Namespace), Dial: clusternet.DialerIn(p.Network, p.cache.Namespace),
	}
	p.ensemblesUsed = append(p.ensemblesUsed, target)
	session, err := p.Sessions.Session(target, p.owner, p.waker.For(p.cache))
	if err == nil {
		session = session.Guarded(p.Client.Check)
	}
	return registry.Claim{
		Service: registry.Service{Session: session, Code: p.cache.ServiceCode(), Replicated: p.fleet.Grouped},
		Owner:   p.owner,
		Adopt:   apply.Adopts(p.cache),
	}, err
}

func scopeOf(address zookeeper.Address, namespace string) string {
	if slices.ContainsFunc(address.Servers, clusternet.DependsOnNamespace) {
		return namespace
	}
	return ""
}
