package zookeeper

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPasswordIsNeverPrinted(t *testing.T) {
	target := Target{Credentials: Digest("alice", "hunter2")}
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v %q", target, &target, target, target.Credentials)
	for _, handler := range []slog.Handler{slog.NewJSONHandler(&out, nil), slog.NewTextHandler(&out, nil)} {
		slog.New(handler).Info("Connecting", "target", target, "credentials", target.Credentials)
	}
	assert.Contains(t, out.String(), "alice")
	assert.NotContains(t, out.String(), "hunter2")
}
