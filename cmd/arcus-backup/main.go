// Command arcus-backup takes and restores backups as arcus-agent does, and also with an S3 bucket. It is a program of its own
// because the S3 client would add 3 MiB to the agent of every pod.
package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/arcus-operator/arcus-operator/cmd/arcus-backup/internal/bucket"
	"github.com/arcus-operator/arcus-operator/cmd/internal/backupjob"
	"github.com/arcus-operator/arcus-operator/cmd/internal/termination"
)

func main() {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	if err := run(os.Args[1:], &backupjob.Job{Bucket: &bucket.Config{}, Log: log}); err != nil {
		log.Error("Exiting", "error", err)
		termination.Leave(err.Error())
		os.Exit(1)
	}
}

func run(args []string, job *backupjob.Job) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	switch {
	case len(args) > 0 && args[0] == "backup":
		return job.Backup(ctx, args[1:])
	case len(args) > 0 && args[0] == "restore":
		return job.Restore(ctx, args[1:])
	}
	return errors.New("usage: arcus-backup backup|restore [flags]")
}
