//go:build integration && javaclient

package clients

import (
	"testing"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestClientsShareKeysWithTheJavaClient(t *testing.T) {
	t.Parallel()
	checkSharing(t, func(_ *routed.Cache, env environment) client { return client(traffic.StartJava(t, env)) })
}

func TestTheJavaExampleRuns(t *testing.T) {
	t.Parallel()
	for _, p := range []protection{{}, {password: true}} {
		_, env := startProtected(t, p, routed.Options{})
		assertGreets(t, env, traffic.JavaCommand(t, saveExample(t, "Hello.java", "Java"))...)
	}
}
