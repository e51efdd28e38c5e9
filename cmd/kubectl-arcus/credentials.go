package main

import (
	"context"
	"fmt"
	"net"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func authSecretName(cache *arcusv1.ArcusMemcached) string {
	return resources.MemcachedWorkload(cache).AuthSecret().Name
}

func (p *plugin) readSecret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	return secret, explainForbidden(p.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, secret), "get Secret "+name, namespace)
}

func missingRight(right, namespace string) error {
	return fmt.Errorf("you need the right to %s in namespace %s, which the role edit has", right, namespace)
}

func explainForbidden(err error, right, namespace string) error {
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("%w: %w", missingRight(right, namespace), err)
	}
	return err
}

// readAuth returns nil for a cache without credentials. One whose spec asks for none has them until they are switched off everywhere,
// but must not need a right to Secrets.
func (p *plugin) readAuth(ctx context.Context, cache *arcusv1.ArcusMemcached) (auth *agentapi.Auth, err error) {
	secret, err := p.readSecret(ctx, cache.Namespace, authSecretName(cache))
	if err == nil {
		auth, err = agentapi.ParseAuth(secret.Data[agentapi.AuthKey])
	}
	if err != nil && cache.Spec.Auth.IsEnabled() && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("reading the credentials of %s: %w", cache.Name, err)
	}
	return auth, nil
}

// dialNode logs in as the internal user if the cache has one.
func (p *plugin) dialNode(ctx context.Context, cache *arcusv1.ArcusMemcached, pod *corev1.Pod) (*arcus.Conn, error) {
	auth, err := p.readAuth(ctx, cache)
	if err != nil {
		return nil, err
	}
	// A tunnel may take longer to open than the dialer's own deadline allows.
	dialer := arcus.Dialer{Connect: func(context.Context, string) (net.Conn, error) { return p.pods.DialPod(ctx, pod, arcus.Port) }}
	if auth != nil {
		dialer.Login = arcus.LoginAs(auth.Login.Name, auth.Login.Password)
	}
	conn, err := dialer.Dial(ctx, pod.Name)
	if err != nil {
		return nil, fmt.Errorf("cannot reach pod %s: %w", pod.Name, err)
	}
	return conn, nil
}

// accessFor returns the logins with which to change a cache's znodes, and what to say if an ACL refuses them. Reading needs none.
func (p *plugin) accessFor(ctx context.Context, cache *arcusv1.ArcusMemcached, ensemble zookeeper.Address) (access zookeeper.Access, cure string, err error) {
	auth, err := p.readAuth(ctx, cache)
	if err != nil {
		return access, "", err
	}
	cure = "the ACL names credentials that could not be read from Secret " + authSecretName(cache) + ": restore that, or have the znode opened"
	if auth != nil {
		access = registry.AccessFor(auth, false)
	}
	// Deleting a namespace, or in the foreground, takes the cache's Secret first. The super user's password goes to no other ensemble.
	name := cache.ZookeeperName()
	if name == "" || auth == nil && !cache.Spec.Auth.IsEnabled() ||
		ensemble.String() != resources.ZookeeperAddress(name, cache.Namespace, domainOf(ensemble)).String() {
		return access, cure, nil
	}
	if super, err := p.readSecret(ctx, cache.Namespace, resources.ZookeeperWorkload(name, cache.Namespace).Name); err != nil {
		cure = fmt.Sprintf("the password of the ensemble's super user cannot be read (%v)", err)
	} else {
		access.Logins = append(access.Logins, zkadmin.Super(string(super.Data[resources.PasswordKey])))
	}
	return access, cure, nil
}
