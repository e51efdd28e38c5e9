package memcached

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/keyring"
	"github.com/arcus-operator/arcus-operator/controllers/memcached/internal/plan"
	"github.com/arcus-operator/arcus-operator/pkg/apply"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// readSecrets asks the API server nothing for a cache that has never had users.
func (r *Reconciler) readSecrets(ctx context.Context, spec plan.Spec, managed *arcusv1.ArcusZookeeper) (secrets plan.Secrets, err error) {
	cache, key := spec.Cache, client.ObjectKeyFromObject(spec.AuthSecret())
	if err := r.Client.Get(ctx, key, &corev1.Secret{}); err != nil && !cache.Spec.Auth.IsEnabled() {
		return secrets, client.IgnoreNotFound(err)
	}
	// An old copy of the keyring would bring back a login that has ended.
	stored := &corev1.Secret{}
	if err := r.Fresh.Get(ctx, key, stored); err == nil {
		if secrets.Foreign = (apply.Applier{Owner: cache}).CheckOwnership(stored); secrets.Foreign == nil {
			secrets.Keyring = stored
		}
	} else if !apierrors.IsNotFound(err) {
		return secrets, err
	}

	secrets.Given = map[string]keyring.Secret{}
	for _, name := range keyring.SecretNames(cache.Spec.Auth) {
		secrets.Given[name] = r.readGiven(ctx, cache.Namespace, name)
	}
	var own corev1.SecretList
	if err := r.Client.List(ctx, &own, client.InNamespace(cache.Namespace), client.MatchingLabels(spec.Labels())); err != nil {
		return secrets, err
	}
	if secrets.Published = own.Items; managed != nil {
		secrets.SuperPassword, secrets.SharesEnsemble, err = r.readManaged(ctx, cache, managed)
	}
	return secrets, err
}

// readGiven reads past the cache, which holds only what the operator made.
func (r *Reconciler) readGiven(ctx context.Context, namespace, name string) keyring.Secret {
	given := &corev1.Secret{}
	err := r.Fresh.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, given)
	return keyring.Secret{Data: given.Data, Err: err}
}

func (r *Reconciler) readCertificates(ctx context.Context, spec plan.Spec) (certificates plan.Certificates) {
	tls := spec.Router().Spec.TLS
	if tls == nil {
		return certificates
	}
	certificates.Server = r.readGiven(ctx, spec.Namespace, tls.SecretName)
	switch tls.ClientCASecretName {
	case "":
	case tls.SecretName:
		certificates.ClientCA = certificates.Server
	default:
		certificates.ClientCA = r.readGiven(ctx, spec.Namespace, tls.ClientCASecretName)
	}
	return certificates
}

func (r *Reconciler) readManaged(ctx context.Context, cache *arcusv1.ArcusMemcached, managed *arcusv1.ArcusZookeeper) (
	superPassword string, shared bool, err error,
) {
	super, key := &corev1.Secret{}, client.ObjectKey{Namespace: managed.Namespace, Name: resources.ZookeeperWorkload(managed.Name, managed.Namespace).Name}
	if err := r.Client.Get(ctx, key, super); client.IgnoreNotFound(err) != nil {
		return "", false, err
	}
	if cache.HasOwnZookeeper() {
		var caches arcusv1.ArcusMemcachedList
		err = r.Client.List(ctx, &caches, client.UnsafeDisableDeepCopy)
		shared = slices.ContainsFunc(caches.Items, func(other arcusv1.ArcusMemcached) bool { return other.UID != cache.UID && fleet.Uses(&other, managed) })
	}
	return string(super.Data[resources.PasswordKey]), shared, err
}
