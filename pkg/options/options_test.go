package options

import (
	"flag"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(env map[string]string, args ...string) (*Options, error) {
	flags := flag.NewFlagSet("test", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return Parse(flags, args, func(name string) string { return env[name] })
}

func TestWatchNamespace(t *testing.T) {
	for value, want := range map[string][]string{"": nil, "a": {"a"}, "a, b,,a": {"a", "b"}} {
		o, err := parse(map[string]string{"WATCH_NAMESPACE": value})
		require.NoError(t, err)
		assert.Equal(t, want, o.Namespaces)
		assert.True(t, o.LeaderElect, "three replicas with no flags must not all lead")
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, name := range []string{"WATCH_NAMESPACE", "OPERATOR_NAME"} {
		_, err := parse(map[string]string{name: "a b"})
		require.ErrorContains(t, err, name)
	}
	for name, value := range map[string]string{"cluster-domain": "a b", "cleanup-timeout": "0s", "allowed-zookeeper-servers": "a/b"} {
		_, err := parse(nil, "--"+name, value)
		require.ErrorContains(t, err, name)
	}
	_, err := parse(nil, "stray")
	require.ErrorContains(t, err, "stray")
}
