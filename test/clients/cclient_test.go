//go:build integration && cclient

package clients

import (
	"testing"

	"github.com/arcus-operator/arcus-operator/test/internal/routed"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

func TestTheCExampleRuns(t *testing.T) {
	t.Parallel()
	_, env := startProtected(t, protection{}, routed.Options{})
	assertGreets(t, env, traffic.BuildC(t, saveExample(t, "hello.c", "C")))
}
