package resources

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

const (
	// ReplicatesAnnotation is on the group members whose agent has agentapi.OpenSourceReplication, and in their template.
	ReplicatesAnnotation = "jam2in.com/agent-can-replicate"
	// MirrorKeyField is the one field of the Secret that MirrorKey builds.
	MirrorKeyField = "key"

	mirrorVolume = "mirror"
	mirrorDir    = "/arcus-agent/mirror"
)

// MirrorKey is the Secret by which the members of a replicated cache know each other, without the key, which is generated once.
func (m Memcached) MirrorKey() *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: m.Meta(), Type: corev1.SecretTypeOpaque}
	secret.Name += "-mirror"
	return secret
}

// mountMirrorKey uses a file, so that a running agent sees a new key.
func (m Memcached) mountMirrorKey(parts *podParts) {
	server := &parts.server
	parts.annotations[ReplicatesAnnotation] = "true"
	server.Env = append(server.Env, corev1.EnvVar{Name: agentapi.MirrorKeyFileVariable, Value: mirrorDir + "/" + MirrorKeyField})
	parts.mountSecret(mirrorVolume, mirrorDir, m.MirrorKey().Name)
}
