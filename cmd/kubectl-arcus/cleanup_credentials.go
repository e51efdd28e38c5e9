package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

// releaseCredentials takes the finalizer off the Secret of a cache that no longer needs it.
func (c *cleaner) releaseCredentials(ctx context.Context, cache *arcusv1.ArcusMemcached) error {
	secret, err := c.readSecret(ctx, cache.Namespace, authSecretName(cache))
	if apierrors.IsForbidden(err) && !cache.Spec.Auth.IsEnabled() {
		return nil
	}
	if err != nil || !controllerutil.ContainsFinalizer(secret, arcusv1.CredentialsFinalizer) {
		return client.IgnoreNotFound(err)
	}
	return explainForbidden(c.letGo(ctx, secret, arcusv1.CredentialsFinalizer, nil), "patch Secret "+secret.Name, secret.Namespace)
}

// releaseStrayCredentials does so for all caches of the namespace that are gone.
func (c *cleaner) releaseStrayCredentials(ctx context.Context) error {
	var secrets metav1.PartialObjectMetadataList
	secrets.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	err := c.client.List(ctx, &secrets, client.InNamespace(c.namespace), client.MatchingLabels{resources.AppLabel: resources.MemcachedApp})
	if apierrors.IsForbidden(err) {
		fmt.Fprintln(c.warnings, "warning: without the right to list Secrets, those of caches that are gone were not looked for")
		return nil
	}
	for i := range secrets.Items {
		if secret := &secrets.Items[i]; err == nil && controllerutil.ContainsFinalizer(secret, arcusv1.CredentialsFinalizer) {
			err = c.releaseIfGone(ctx, secret.Labels[resources.InstanceLabel])
		}
	}
	return err
}

func (c *cleaner) releaseIfGone(ctx context.Context, name string) error {
	cache := &arcusv1.ArcusMemcached{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, Name: name}}
	if err := c.client.Get(ctx, client.ObjectKeyFromObject(cache), cache); !isGone(err) {
		return err
	}
	return c.releaseCredentials(ctx, cache)
}
