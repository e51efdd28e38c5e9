//go:build integration

package backup

import (
	"bytes"
	"context"
	"io"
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

// lossyFolder acknowledges writes and loses their ends.
type lossyFolder struct{ Folder }

func (f lossyFolder) Write(ctx context.Context, name string, fill func(io.Writer) error) error {
	if err := f.Folder.Write(ctx, name, fill); err != nil {
		return err
	}
	return os.Truncate(filepath.Join(string(f.Folder), name), 100)
}

func TestOnlyABackupThatCanBeUsedReplacesOlderOnes(t *testing.T) {
	server, folder := rig.StartZooKeeper(t), Folder(t.TempDir())
	super, err := zkadmin.DialSuper(t.Context(), server.Address(), zookeeper.DialDirect, rig.SuperPassword)
	require.NoError(t, err)
	defer super.Close()
	now := time.Now()
	take := func(store Store) (string, error) {
		now = now.Add(time.Second)
		return Archive{store}.Take(t.Context(), super, "zk", now, 1)
	}
	assertOnly := func(name string) {
		left, err := filepath.Glob(string(folder) + "/*")
		require.NoError(t, err)
		assert.Equal(t, []string{string(folder) + "/" + name}, left)
	}
	abandoned := filepath.Join(string(folder), ".partial-1")
	require.NoError(t, os.WriteFile(abandoned, nil, 0o600))
	require.NoError(t, os.Chtimes(abandoned, now, now.Add(-2*abandonedAfter)))

	_, err = take(folder)
	require.NoError(t, err)
	good, err := take(folder)
	require.NoError(t, err)
	assertOnly(good)

	_, err = take(lossyFolder{folder})
	require.ErrorIs(t, err, ErrDamaged)
	assertOnly(good)

	t.Log("release 0.1.0 could save an ACL without its password")
	var locked bytes.Buffer
	require.NoError(t, encode(&locked, func(yield func(znode) error) error {
		return yield(znode{Path: "/locked", ACL: []permission{{zk.PermAll, "digest", "user:x"}}})
	}))
	old := Folder(t.TempDir())
	require.NoError(t, os.WriteFile(filepath.Join(string(old), "old"), locked.Bytes(), 0o600))
	restored, err := Archive{old}.Restore(t.Context(), super, "old")
	require.NoError(t, err)
	assert.Equal(t, Restored{Znodes: 1, Locked: 1}, restored)
}
