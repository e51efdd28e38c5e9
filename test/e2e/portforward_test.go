//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/arcus-operator/arcus-operator/test/kube"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestAPortForwardTakesAWebSocketIfTheUserMay(t *testing.T) {
	t.Parallel()
	home, pod := operatorHome(t), leader(t)
	probeAs := func(user string) ([]string, error) {
		as := rest.CopyConfig(config)
		as.Impersonate.UserName = user
		return kube.ProbeThroughTunnel(t, as, pod)
	}
	for verbs, want := range map[string][]string{"get,create": {"GET upgraded"}, "create": {"GET refused", "POST upgraded"}} {
		user := "may-" + strings.ReplaceAll(verbs, ",", "-")
		home.Kubectl("create", "role", user, "--verb", verbs, "--resource=pods/portforward")
		home.Kubectl("create", "rolebinding", user, "--role", user, "--user", user)
		t.Cleanup(func() { home.Kubectl("delete", "role,rolebinding", user) })
		rig.Await(t, func(c *assert.CollectT) {
			upgrades, err := probeAs(user)
			require.NoError(c, err)
			assert.Equal(c, want, upgrades, verbs)
		})
	}

	_, err := probeAs("stranger")
	assert.ErrorContains(t, err, `cannot create resource "pods/portforward"`)
}
