package v1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
)

// The defaults below an optional block are applied here and not by the schema, from which the OpenShift console's form
// would fill in blocks that nobody has opened. Each field's description names its default, and a test compares the two.

// WithDefaults returns the block with what it leaves out filled in.
func (a Autoscaling) WithDefaults() Autoscaling {
	a.MinReplicas = cmp.Or(a.MinReplicas, 1)
	a.RetentionSeconds = cmp.Or(a.RetentionSeconds, 3600)
	a.TargetMemoryPercent = cmp.Or(a.TargetMemoryPercent, 70)
	a.TargetCPUPercent = cmp.Or(a.TargetCPUPercent, 60)
	a.TolerancePercent = cmp.Or(a.TolerancePercent, 10)
	a.ScaleUpStabilizationSeconds = cmp.Or(a.ScaleUpStabilizationSeconds, 120)
	a.ScaleDownStabilizationSeconds = cmp.Or(a.ScaleDownStabilizationSeconds, 1800)
	return a
}

// WithDefaults returns the block with what it leaves out filled in. That includes the user of the binding, who comes first.
func (a Auth) WithDefaults() Auth {
	a.OverlapSeconds = cmp.Or(a.OverlapSeconds, new(int32(86400)))
	a.RevocationSeconds = cmp.Or(a.RevocationSeconds, new(int32(600)))
	users := []User{User{Name: AppUser}.WithDefaults()}
	for _, user := range a.Users {
		if user.Name == AppUser {
			users[0] = user.WithDefaults()
		} else {
			users = append(users, user.WithDefaults())
		}
	}
	a.Users = users
	return a
}

// WithDefaults returns the block with what it leaves out filled in.
func (u User) WithDefaults() User {
	u.PasswordKey = cmp.Or(u.PasswordKey, "password")
	if len(u.Permissions) == 0 {
		u.Permissions = []Permission{"kv", "list", "set", "map", "btree"}
	}
	return u
}

// WithDefaults returns the block with what it leaves out filled in.
func (m Migration) WithDefaults() Migration {
	m.TimeLimitSeconds = cmp.Or(m.TimeLimitSeconds, 600)
	return m
}

// WithDefaults returns the block with what it leaves out filled in.
func (r Replication) WithDefaults() Replication {
	r.NodesPerGroup = cmp.Or(r.NodesPerGroup, 2)
	r.SyncSeconds = cmp.Or(r.SyncSeconds, 60)
	if r.ConfigMap != nil {
		r.ConfigMap = &ConfigMapKey{Name: r.ConfigMap.Name, Key: cmp.Or(r.ConfigMap.Key, "replication.config")}
	}
	return r
}

// WithDefaults returns the block with what it leaves out filled in, but for the size of values, which follows the cache's.
func (r Router) WithDefaults() Router {
	r.Replicas = cmp.Or(r.Replicas, new(int32(2)))
	r.Service.Type = cmp.Or(r.Service.Type, corev1.ServiceTypeClusterIP)
	r.Limits.Connections = cmp.Or(r.Limits.Connections, 10000)
	r.Limits.KeysPerRequest = cmp.Or(r.Limits.KeysPerRequest, 10000)
	r.Limits.IdleSeconds = cmp.Or(r.Limits.IdleSeconds, new(int32(3600)))
	r.Limits.TimeoutSeconds = cmp.Or(r.Limits.TimeoutSeconds, 3)
	if r.TLS != nil {
		r.TLS = new(r.TLS.WithDefaults())
	}
	return r
}

// WithDefaults returns the block with what it leaves out filled in. ClientCASecretName is "" unless clients show certificates.
func (t RouterTLS) WithDefaults() RouterTLS {
	if t.ClientCertificates = cmp.Or(t.ClientCertificates, NoClientCertificates); t.ClientCertificates != NoClientCertificates {
		t.ClientCASecretName = cmp.Or(t.ClientCASecretName, t.SecretName)
	}
	return t
}

// WithDefaults returns the block with what it leaves out filled in.
func (b Backup) WithDefaults() Backup {
	b.Keep = cmp.Or(b.Keep, 7)
	return b
}

// WithDefaults returns the block with what it leaves out filled in.
func (c CABundle) WithDefaults() CABundle {
	c.Key = cmp.Or(c.Key, "ca.crt")
	return c
}
