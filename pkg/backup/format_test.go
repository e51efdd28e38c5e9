package backup

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func versionOne(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/version-1.zkbackup")
	require.NoError(t, err)
	return data
}

func reencode(data []byte) ([]byte, error) {
	var out bytes.Buffer
	err := encode(&out, func(yield func(znode) error) error { return decode(bytes.NewReader(data), yield) })
	return out.Bytes(), err
}

func TestVersionOneIsReadAndWrittenUnchanged(t *testing.T) {
	again, err := reencode(versionOne(t))
	require.NoError(t, err)
	assert.Equal(t, string(versionOne(t)), string(again))
}

func TestEveryFlippedByteAndEveryCutIsRefused(t *testing.T) {
	whole := versionOne(t)
	for i := range len(whole) - 1 {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		_, err := reencode(flipped)
		require.Error(t, err, "byte %d", i)
		_, err = reencode(whole[:i])
		require.ErrorIs(t, err, ErrDamaged, "cut at %d", i)
	}
	for _, extra := range []string{"{}\n", strings.Repeat("x", maxLineSize+1)} {
		_, err := reencode(append(slices.Clone(whole), extra...))
		require.Error(t, err)
	}
}

func TestANewerFormatIsNotCalledDamaged(t *testing.T) {
	_, err := reencode(bytes.Replace(versionOne(t), []byte(`"version":1`), []byte(`"version":2`), 1))
	require.ErrorContains(t, err, "format version 2")
}

func FuzzDecode(f *testing.F) {
	f.Add(versionOne(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if once, err := reencode(data); err == nil {
			twice, err := reencode(once)
			require.NoError(t, err)
			assert.Equal(t, once, twice)
		}
	})
}

func TestPruneKeepsTheNewestAndOtherEnsemblesFiles(t *testing.T) {
	folder := Folder(t.TempDir())
	_, err := folder.Newest()
	require.ErrorContains(t, err, "no backup")
	add := func(names ...string) {
		for _, name := range names {
			require.NoError(t, os.WriteFile(filepath.Join(string(folder), name), nil, 0o600))
		}
	}

	add("notes", "zk-20260101T000000Z.zkbackup", "zk-20260102T000000Z.zkbackup", "zk-20260103T000000Z.zkbackup")
	newest, err := folder.Newest()
	require.NoError(t, err)
	assert.Equal(t, "zk-20260103T000000Z.zkbackup", newest)

	add("zk-2-20250101T000000Z.zkbackup")
	_, err = folder.Newest()
	require.ErrorContains(t, err, "several ensembles")
	require.NoError(t, folder.Prune("zk", 2))
	left, err := filepath.Glob(string(folder) + "/*")
	require.NoError(t, err)
	assert.Len(t, left, 4)
	assert.NoFileExists(t, string(folder)+"/zk-20260101T000000Z.zkbackup")
}
