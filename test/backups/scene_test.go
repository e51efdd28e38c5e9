//go:build integration

// Package backups runs the program that takes and restores backups against a real ZooKeeper and a real S3 server.
package backups

import (
	"context"
	"os/exec"
	"slices"
	"testing"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

type scene struct {
	testing.TB
	zk      *rig.ZooKeeper
	s3      *rig.S3
	program string
	// env comes after the right credentials.
	env []string
}

func newScene(t testing.TB) *scene {
	return &scene{TB: t, zk: rig.StartZooKeeper(t), s3: rig.StartS3(t, "127.0.0.1"), program: rig.Build(t, "cmd/arcus-backup")}
}

func (s *scene) znodes() *rig.Znodes { return rig.OpenZnodes(s, s.zk.Address(), zookeeper.DialDirect) }

// command works on the bucket. Of two flags the later one counts.
func (s *scene) command(verb string, flags ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), s.program, slices.Concat([]string{
		verb, "--zookeeper", s.zk.Server, "--s3-endpoint", "https://" + s.s3.Server, "--s3-bucket", rig.S3Bucket, "--s3-ca-file", s.s3.CAFile,
	}, flags)...)
	command.Env = append([]string{
		agentapi.SuperPasswordVariable + "=" + rig.SuperPassword,
		agentapi.AccessKeyVariable + "=" + rig.S3AccessKey, agentapi.SecretKeyVariable + "=" + rig.S3SecretKey,
	}, s.env...)
	return command
}
