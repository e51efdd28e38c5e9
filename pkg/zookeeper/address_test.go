package zookeeper

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseAddressTakesWhatWasMeant(t *testing.T) {
	for want, entries := range map[string][]string{
		"zk:2181":                  {"zk"},
		"a:1,b:2181,127.0.0.1:3":   {"a:1,b", "127.0.0.1:3"},
		"a:1,b:2":                  {" a : 1 ,\tb:2, "},
		"a:2181,b:2181/arcus/prod": {"a/arcus/prod", "b:2181 /arcus/prod/"},
		"zk.example.:2181":         {"ZK.Example./", "zk.example.:2181"},
	} {
		address, err := ParseAddress(entries...)
		require.NoError(t, err, entries)
		assert.Equal(t, want, address.String())
	}
}

func TestParseAddressSaysWhatIsWrong(t *testing.T) {
	for entry, want := range map[string]string{
		" , ":           "no server",
		"zk:":           "port",
		"zk:0":          "port",
		"zk:65536":      "port",
		"zk:1 zk2:1":    "port",
		"http://zk":     "port",
		"2181":          "host",
		"127.0.0.256":   "host",
		"[::1]:2181":    "host",
		"-z":            "host",
		"zk/../other":   "chroot",
		"zk//a":         "chroot",
		"a/one,b/other": "differ",
	} {
		_, err := ParseAddress(entry)
		assert.ErrorContains(t, err, want, entry)
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add(" a:1, b.c /d/e/")
	f.Fuzz(func(t *testing.T, entry string) {
		address, err := ParseAddress(entry)
		if err != nil {
			return
		}
		assert.Regexp(t, `^[-.,:/\w]+$`, address.String(), "it goes into arguments and annotations")
		again, err := ParseAddress(address.String())
		require.NoError(t, err)
		assert.Equal(t, address, again)
	})
}

func TestAllowlist(t *testing.T) {
	var list Allowlist
	check := func(entry string) error {
		address, err := ParseAddress(entry)
		require.NoError(t, err)
		return list.Check(address)
	}
	require.NoError(t, check("anything:1"))

	require.NoError(t, list.Set("*.Infra.example, shared:*"))
	require.NoError(t, check("a.infra.example,shared:9/tenant"))
	require.ErrorContains(t, check("shared,a.infra.example:22"), "a.infra.example:22 is not among")
	require.Error(t, check("a.infra.example.other"))
	require.ErrorContains(t, list.Set("zk[0"), "host[:port]")
}
