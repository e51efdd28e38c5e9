//go:build e2e

package storage

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// drillSteps returns the commands of the manual's drill, so that the two cannot drift apart.
func drillSteps(t testing.TB) (steps []string) {
	manual, err := os.ReadFile(root + "docs/backups.md")
	require.NoError(t, err)
	_, drill, _ := strings.Cut(string(manual), "\n## A drill")
	drill, _, _ = strings.Cut(drill, "\n## ")
	for _, block := range shellBlock.FindAllStringSubmatch(drill, -1) {
		steps = append(steps, block[1])
	}
	require.Len(t, steps, 6)
	return steps
}

func TestTheManualsDrillBringsTheCachesBackInAnotherNamespace(t *testing.T) {
	onEachZooKeeper(t, func(before *scene) {
		after, s3, dir := before.elsewhere(), rig.StartS3(before, nodeIP), before.TempDir()
		require.NoError(before, os.Symlink(s3.CAFile, filepath.Join(dir, "ca.crt")))
		// The first step only sets these.
		variables := []string{
			"OLD=" + before.ID, "NEW=" + after.ID, "ENDPOINT=https://" + s3.Server, "BUCKET=" + rig.S3Bucket,
			"AWS_ACCESS_KEY_ID=" + rig.S3AccessKey, "AWS_SECRET_ACCESS_KEY=" + rig.S3SecretKey,
			"PATH=" + filepath.Dir(rig.Build(before, "cmd/kubectl-arcus")) + ":" + os.Getenv("PATH"),
		}
		steps := drillSteps(before)
		run := func(step int) string {
			script := strings.ReplaceAll(steps[step], "kind: ArcusZookeeper\nmetadata: {name: shared}\nspec:\n",
				"kind: ArcusZookeeper\nmetadata: {name: shared}\nspec:\n  image: {name: '"+before.image()+"'}\n")
			command := exec.CommandContext(before.Context(), "bash", "-euo", "pipefail", "-c", script)
			command.Dir, command.Env = dir, append(os.Environ(), variables...)
			output, err := command.CombinedOutput()
			require.NoError(before, err, "%s\n%s", script, output)
			return string(output)
		}

		run(1)
		run(2)
		before.znodes().Add(before, "/application/setting")
		before.assertCacheServes()
		assert.Regexp(before, `s3 +`+before.ID+`/shared-\d+T\d+Z.zkbackup`, run(3))
		assert.Len(before, s3.Keys(before, "drill/"+before.ID+"/"), 1)
		run(4)
		run(5)

		assert.Equal(after, after.image(), after.zk.AwaitReady().Status.Image)
		znodes := after.znodes()
		assert.NotNil(after, znodes.Stat(after, "/application/setting"))
		assert.NotContains(after, fmt.Sprint(znodes.Leaves(after, "/arcus")), before.ID, "nothing is left of the old cache")
		after.AwaitEvent("TookOver", before.ID+"/sessions")
		after.assertCacheServes()
	})
}

func (s *scene) assertCacheServes() {
	s.Helper()
	application := traffic.Follow(s, s.znodes(), "/arcus/cache_list/sessions", zookeeper.DialDirect)
	assert.InDelta(s, 1, application.Load(200, 10).Kept(), 0)
}
