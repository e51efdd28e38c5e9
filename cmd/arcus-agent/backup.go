package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/backup"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	admissionPatience = 30 * time.Second
	redialInterval    = 500 * time.Millisecond
)

// connectAsSuper parses the flags that backup and restore share, after the caller has added its own.
func connectAsSuper(ctx context.Context, flags *flag.FlagSet, args []string) (*zookeeper.Session, backup.Folder, error) {
	var ensemble zookeeper.Address
	ensembleFlag(flags, &ensemble)
	dir := flags.String("dir", "", "folder that holds the backups")
	if err := flags.Parse(args); err != nil {
		return nil, "", err
	}
	if ensemble.Servers == nil || *dir == "" {
		return nil, "", errors.New("--zookeeper and --dir are required")
	}
	session, err := dialPatiently(ctx, func() (*zookeeper.Session, error) {
		return zkadmin.DialSuper(ctx, ensemble, zookeeper.DialDirect, os.Getenv(agentapi.SuperPasswordVariable))
	})
	return session, backup.Folder(*dir), err
}

// dialPatiently outwaits a NetworkPolicy, which admits a new pod only some time after it has started. The Job's own
// retries are new pods, and so would all be refused too.
func dialPatiently(ctx context.Context, dial func() (*zookeeper.Session, error)) (*zookeeper.Session, error) {
	for deadline := time.Now().Add(admissionPatience); ; {
		session, err := dial()
		if err == nil || time.Now().After(deadline) || agent.Pause(ctx, redialInterval) != nil {
			return session, err
		}
	}
}

func runBackup(ctx context.Context, args []string, log *slog.Logger) error {
	flags := flag.NewFlagSet("arcus-agent backup", flag.ExitOnError)
	name := flags.String("name", "zookeeper", "start of the file's name")
	keep := flags.Int("keep", 7, "how many backups of that name to keep")
	session, folder, err := connectAsSuper(ctx, flags, args)
	if err != nil {
		return err
	}
	defer session.Close()
	file, err := folder.Save(ctx, session, *name, time.Now())
	if err != nil {
		return err
	}
	log.Info("Saved a backup", "file", file)
	return folder.Prune(*name, *keep)
}

func runRestore(ctx context.Context, args []string, log *slog.Logger) error {
	flags := flag.NewFlagSet("arcus-agent restore", flag.ExitOnError)
	file := flags.String("file", "", "backup to restore; the default is the newest")
	session, folder, err := connectAsSuper(ctx, flags, args)
	if err != nil {
		return err
	}
	defer session.Close()
	if *file == "" {
		if *file, err = folder.Newest(); err != nil {
			return err
		}
	}
	log.Info("Restoring a backup", "file", *file)
	return folder.Restore(ctx, session, *file)
}
