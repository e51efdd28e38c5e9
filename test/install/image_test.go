//go:build e2e

package install

import (
	"archive/tar"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// buildOperator runs the Dockerfile of a source tree and returns the pushed image. Busybox stands in for both of its base
// images, with this machine's Go mounted into the first.
func buildOperator(t *testing.T, tree, repository, version string) string {
	const busybox = registry + "/ubi9/ubi:9.4"
	goEnv := strings.Fields(rig.Run(t, "go", "env", "GOROOT", "GOMODCACHE", "GOCACHE"))
	golang := strings.TrimSpace(rig.Run(t, "packimage", "--busybox", "--env", "PATH=/bin:/go/bin,GOMODCACHE=/modules,GOCACHE=/cache,GOPROXY=off",
		registry+"/golang:mounted", os.Getenv("SSL_CERT_FILE")+"=/etc/ssl/certs/ca-certificates.crt"))
	buildArgs := []string{
		"--build-arg BUILD_IMAGE=" + golang, "--build-arg BASE_IMAGE=" + busybox,
		"--volume " + goEnv[0] + ":/go:ro", "--volume " + goEnv[1] + ":/modules", "--volume " + goEnv[2] + ":/cache",
	}
	image := repository + ":v" + version
	rig.Run(t, "make", "-C", tree, "docker-build", "docker-push", "CONTAINER_TOOL=buildah",
		"VERSION="+version, "IMG="+image, "BUILD_ARGS="+strings.Join(buildArgs, " "))
	return image
}

// assertCertifiable checks what Red Hat's certification asks of an image, but for the base itself.
func assertCertifiable(t *testing.T, reference, version string) {
	image, err := crane.Pull(reference)
	require.NoError(t, err)
	file, err := image.ConfigFile()
	require.NoError(t, err)
	for label := range strings.FieldsSeq("name vendor release summary description maintainer") {
		assert.NotEmpty(t, file.Config.Labels[label], label)
	}
	assert.Equal(t, version, file.Config.Labels["version"])
	assert.Equal(t, "65532:65532", file.Config.User)

	content := mutate.Extract(image)
	defer content.Close()
	var names []string
	archive := tar.NewReader(content)
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		require.NoError(t, err)
		names = append(names, header.Name)
	}
	assert.Subset(t, names, []string{
		"licenses/LICENSE", "usr/local/bin/arcus-agent", "usr/local/bin/arcus-backup", "usr/local/bin/arcus-router",
		"etc/ssl/certs/ca-certificates.crt", "bin/busybox",
	})
}
