package rig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"
)

// The keys of each S3 server, and the bucket that it starts with.
const (
	S3AccessKey = "access-key"
	S3SecretKey = "secret-key"
	S3Bucket    = "backups"
)

// S3 is a MinIO server with a certificate from an authority of its own.
type S3 struct {
	*minio.Client
	// Server is ip:port.
	Server string
	CAFile string
}

// StartS3 runs a server on an address of this machine until the test ends.
func StartS3(t testing.TB, ip string) *S3 {
	t.Helper()
	dir := t.TempDir()
	s := &S3{Server: net.JoinHostPort(ip, strconv.Itoa(Port(t))), CAFile: filepath.Join(dir, "public.crt")}
	chain, key, err := cert.GenerateSelfSignedCertKey(ip, nil, nil)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.CAFile, chain, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "private.key"), key, 0o600))

	server := exec.CommandContext(t.Context(), "minio", "server", "--quiet", "--address", s.Server, "--certs-dir", dir, filepath.Join(dir, "data"))
	server.Env = []string{"HOME=" + dir, "MINIO_ROOT_USER=" + S3AccessKey, "MINIO_ROOT_PASSWORD=" + S3SecretKey, "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, server.Start(), "run hack/install minio")
	t.Cleanup(func() { _ = server.Wait() })

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	s.Client, err = minio.New(s.Server, &minio.Options{
		Creds: credentials.NewStaticV4(S3AccessKey, S3SecretKey, ""), Secure: true, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
	})
	require.NoError(t, err)
	Await(t, func(c *assert.CollectT) {
		assert.NoError(c, s.MakeBucket(t.Context(), S3Bucket, minio.MakeBucketOptions{}))
	})
	return s
}

// Keys lists the objects below a prefix.
func (s *S3) Keys(t require.TestingT, prefix string) (keys []string) {
	for object := range s.ListObjectsIter(context.Background(), S3Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		require.NoError(t, object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}
