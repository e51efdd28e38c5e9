package resources

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

// AuthAnnotation is on the pods that mount the cache's credentials, and in their template.
const AuthAnnotation = "jam2in.com/has-credentials"

const (
	authVolume = "auth"
	authDir    = "/arcus-agent/auth"
)

// AuthSecret holds all of a cache's credentials. It comes without them.
func (w Workload) AuthSecret() *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: w.Meta(), Type: corev1.SecretTypeOpaque}
	secret.Name += "-auth"
	return secret
}

// BindingFor is Binding with a user's credentials, under the Service Binding specification's names and as environment variables.
func (m Memcached) BindingFor(login agentapi.Login) *corev1.Secret {
	secret := m.Binding()
	secret.Data[corev1.BasicAuthUsernameKey], secret.Data["ARCUS_USERNAME"] = []byte(login.Name), []byte(login.Name)
	secret.Data[corev1.BasicAuthPasswordKey], secret.Data["ARCUS_PASSWORD"] = []byte(login.Password), []byte(login.Password)
	return secret
}

// UserSecretPrefix begins the name of each Secret that is generated for a further user.
func (w Workload) UserSecretPrefix() string { return w.Name + "-user-" }

// UserSecretName adds a hash to a user's name that an object could not have, so that no two users share a Secret.
func (w Workload) UserSecretName(user string) string {
	if len(validation.IsDNS1123Label(user)) > 0 {
		user = strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(user)) + "-" + Hash(user)[:8]
	}
	return w.UserSecretPrefix() + user
}

// mountAuth uses an argument, which an agent that cannot check logins refuses. It would pass over a variable, and admit everybody.
func (w Workload) mountAuth(parts *podParts) {
	server := &parts.server
	parts.annotations[AuthAnnotation] = "true"
	server.Args = slices.Insert(server.Args, 1, "--auth-file="+authDir+"/"+agentapi.AuthKey)
	parts.mountSecret(authVolume, authDir, w.AuthSecret().Name, corev1.KeyToPath{Key: agentapi.AuthKey, Path: agentapi.AuthKey})
}
