package resources

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var testPlatform = Platform{ClusterDomain: "cluster.local"}

func load(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(data, into))
}

func assertGolden(t *testing.T, name string, objects ...any) {
	t.Helper()
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		documents[i], err = yaml.Marshal(object)
		require.NoError(t, err)
	}
	rendered, file := bytes.Join(documents, []byte("---\n")), "testdata/"+name+".golden.yaml"
	if *update {
		require.NoError(t, os.WriteFile(file, rendered, 0o600))
	}
	golden, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, string(golden), string(rendered), "if this is intended: go test ./pkg/resources -update")
}
