//go:build integration

package backup

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func TestARestoredEnsembleGivesTheSameBackup(t *testing.T) {
	server, folder := rig.StartZooKeeper(t), Folder(t.TempDir())
	connect := func(password string) *zookeeper.Session {
		session, err := zkadmin.DialSuper(t.Context(), server.Address(), zookeeper.DialDirect, password)
		require.NoError(t, err)
		t.Cleanup(session.Close)
		return session
	}
	save := func(name string) (string, []byte) {
		file, err := folder.Save(t.Context(), connect(rig.SuperPassword), name, time.Now())
		require.NoError(t, err)
		data, err := os.ReadFile(filepath.Join(string(folder), file))
		require.NoError(t, err)
		return file, data
	}

	require.NoError(t, Folder("testdata").Restore(t.Context(), connect(rig.SuperPassword), "version-1.zkbackup"))
	_, restored := save("fixture")
	assert.Equal(t, string(versionOne(t)), string(restored))

	znodes := rig.OpenZnodes(t, server.Address(), zookeeper.DialDirect)
	znodes.AddEphemeral(t, "/ephemeral")
	_, err := znodes.Create("/가 large", bytes.Repeat([]byte{0xff}, 1_000_000), zk.FlagPersistent, zk.WorldACL(zk.PermRead))
	require.NoError(t, err)
	file, original := save("original")
	assert.NotContains(t, string(original), "/ephemeral")

	_, err = folder.Save(t.Context(), connect("wrong"), "partial", time.Now())
	require.ErrorIs(t, err, zk.ErrNoAuth)
	entries, err := os.ReadDir(string(folder))
	require.NoError(t, err)
	assert.Len(t, entries, 2, "a failed backup leaves no file")

	server.Wipe(t)
	_, empty := save("empty")
	require.NoError(t, os.WriteFile(filepath.Join(string(folder), "cut"), original[:len(original)-10], 0o600))
	require.ErrorIs(t, folder.Restore(t.Context(), connect(rig.SuperPassword), "cut"), ErrDamaged)
	_, afterRefusal := save("refused")
	assert.Equal(t, empty, afterRefusal)

	for range 2 {
		require.NoError(t, folder.Restore(t.Context(), connect(rig.SuperPassword), file))
	}
	_, again := save("again")
	assert.True(t, bytes.Equal(original, again))
}
