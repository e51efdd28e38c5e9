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

// mountMirrorKey uses a file, so that a running agent sees a new key. Anybody in the pod may read it, since its UID is not known.
func (m Memcached) mountMirrorKey(parts *podParts) {
	server := &parts.server
	parts.annotations[ReplicatesAnnotation] = "true"
	server.Env = append(server.Env, corev1.EnvVar{Name: agentapi.MirrorKeyFileVariable, Value: mirrorDir + "/" + MirrorKeyField})
	server.VolumeMounts = append(server.VolumeMounts, corev1.VolumeMount{Name: mirrorVolume, MountPath: mirrorDir, ReadOnly: true})
	parts.volumes = append(parts.volumes, corev1.Volume{Name: mirrorVolume, VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: m.MirrorKey().Name, DefaultMode: new(int32(0o444))},
	}})
}
