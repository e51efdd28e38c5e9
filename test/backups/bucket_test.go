//go:build integration

package backups

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-zookeeper/zk"
	"github.com/minio/minio-go/v7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/backup"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

func (s *scene) run(verb string, flags ...string) string {
	s.Helper()
	output, err := s.command(verb, flags...).CombinedOutput()
	require.NoError(s, err, string(output))
	return string(output)
}

func (s *scene) fail(verb string, flags ...string) string {
	s.Helper()
	output, err := s.command(verb, flags...).CombinedOutput()
	require.Error(s, err, string(output))
	require.NotContains(s, string(output), rig.S3SecretKey)
	return string(output)
}

func (s *scene) put(key string, data []byte) {
	_, err := s.s3.PutObject(s.Context(), rig.S3Bucket, key, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	require.NoError(s, err)
}

func TestABucketKeepsEachEnsemblesNewestAndRestoresThem(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	formatOne, err := os.ReadFile("../../pkg/backup/testdata/version-1.zkbackup")
	require.NoError(t, err)
	others := []string{"a b/notes", "a b/other/zk-20200101T000000Z.zkbackup", "a b/shop/zk-2-20200101T000000Z.zkbackup", "a b/shop/zk-20200102T000000Z.zkbackup"}
	for _, key := range append(others, "a b/shop/zk-20200101T000000Z.zkbackup") {
		s.put(key, formatOne)
	}
	s.znodes().Add(t, "/new")

	t.Log("values count as people type them")
	s.env = []string{agentapi.AccessKeyVariable + "=" + rig.S3AccessKey + "\n", agentapi.SecretKeyVariable + "= " + rig.S3SecretKey + "\r\n"}
	dir := t.TempDir()
	s.run("backup", "--s3-endpoint", " "+s.s3.Server+"/", "--s3-prefix=/a b/", "--namespace=shop", "--name=zk", "--keep=2", "--dir", dir)
	onClaim, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, onClaim, 1)
	assert.Equal(t, append(others, "a b/shop/"+onClaim[0].Name()), s.s3.Keys(t, ""))
	assert.Equal(t, 4, strings.Count(s.run("restore", "--s3-prefix=a b", "--list"), `"place":"s3"`))

	s.zk.Wipe(t)
	assert.Contains(t, s.fail("restore", "--s3-prefix=a b"), "several ensembles")
	assert.Contains(t, s.run("restore", "--s3-prefix=a b", "--file=shop/zk"), "znodes from shop/"+onClaim[0].Name())
	assert.NotNil(t, s.znodes().Stat(t, "/new"))
	assert.Contains(t, s.run("restore", "--s3-prefix=a b/other"), "znodes from zk-20200101T000000Z.zkbackup")
}

func TestEachFailureNamesItsCureAndDeletesNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const old = "default/zookeeper-20200101T000000Z.zkbackup"
	s.put(old, []byte("no backup"))
	notPEM := filepath.Join(t.TempDir(), "ca")
	require.NoError(t, os.WriteFile(notPEM, []byte("text"), 0o600))
	// Anybody may read this, and see its ACL without the password.
	_, err := s.znodes().Create("/owned", nil, zk.FlagPersistent, slices.Concat(zk.WorldACL(zk.PermRead), zk.DigestACL(zk.PermAll, "user", "password")))
	require.NoError(t, err)

	for _, test := range []struct{ flag, env, cure string }{
		{flag: "--s3-bucket=missing", cure: "create it, or correct s3.bucket"},
		{flag: "--s3-ca-file=", cure: "name its authority in s3.ca"},
		{flag: "--s3-ca-file=" + notPEM, cure: "s3.ca holds no certificate"},
		{flag: "--s3-endpoint=" + rig.Loopback(rig.Port(t)), cure: "connection refused): check s3.endpoint"},
		{flag: "--s3-endpoint=http://" + s.s3.Server, cure: "s3.endpoint"},
		{flag: "--keep=1", env: agentapi.SecretKeyVariable + "=wrong", cure: "correct the keys in the Secret"},
		{flag: "--keep=1", env: agentapi.AccessKeyVariable + "=", cure: "s3.credentialsSecretName"},
		{flag: "--keep=1", env: agentapi.SuperPasswordVariable + "=wrong", cure: "does not know this password as its super user's"},
	} {
		s.env = strings.Fields(test.env)
		output := s.fail("backup", "--keep=1", test.flag)
		assert.Contains(t, output, test.cure)
		assert.NotContains(t, output, "Z.zkbackup\\", "the message would change with each try")
		assert.Equal(t, []string{old}, s.s3.Keys(t, ""), test)
	}
	s.env = nil
	assert.Contains(t, s.fail("restore"), "the backup is damaged")
	assert.Contains(t, s.fail("restore", "--file=typo"), old)

	t.Log("a claim that fails does not cost the bucket its backup")
	assert.Contains(t, s.fail("backup", "--dir", notPEM), "not a directory")
	assert.Len(t, s.s3.Keys(t, ""), 2)
}

func (s *scene) restartAllowing(requestBytes string) {
	s.zk.JVMFlags = []string{"-Djute.maxbuffer=" + requestBytes}
	s.zk.Wipe(s)
}

func (s *scene) largeSession() *zookeeper.Session {
	session, err := zookeeper.Target{
		Address: s.zk.Address(), Dial: zookeeper.DialDirect, Credentials: zkadmin.Super(rig.SuperPassword), LargestZnode: 2 * backup.LargestZnode,
	}.Open(s.Context())
	require.NoError(s, err)
	s.Cleanup(session.Close)
	return session
}

func TestLargeZnodesAreRestoredOrRefusedByName(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.restartAllowing("16000000")
	znodes := map[string][]byte{"/a": bytes.Repeat([]byte{0xff}, 2<<20), "/b": []byte("small"), "/c": bytes.Repeat([]byte{0xfe}, backup.LargestZnode)}
	for name, data := range znodes {
		require.NoError(t, s.largeSession().Create(t.Context(), name, data))
	}
	s.run("backup")

	require.NoError(t, s.largeSession().Create(t.Context(), "/d", make([]byte, backup.LargestZnode+1)))
	assert.Contains(t, s.fail("backup", "--keep=1"), "znode /d has 5242881 bytes, and a backup holds at most 5 MiB")
	require.Len(t, s.s3.Keys(t, ""), 1, "half a backup is none")

	s.restartAllowing("1048575")
	assert.Contains(t, s.fail("restore"), "znode /a has 2097152 bytes, and ZooKeeper did not take it: set jute.maxbuffer to 3145728")

	s.restartAllowing("16000000")
	for range 2 {
		s.run("restore")
	}
	for name, data := range znodes {
		restored, err := s.largeSession().Get(t.Context(), name)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(data, restored.Data), name)
	}
}
