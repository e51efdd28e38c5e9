package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/cachenode"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/exporter"
)

func runMemcached(ctx context.Context, args []string, log *slog.Logger) error {
	config := cachenode.Config{IPs: os.Getenv(agentapi.PodIPsVariable), MirrorKeyFile: os.Getenv(agentapi.MirrorKeyFileVariable), Output: os.Stdout}
	flags := flag.NewFlagSet("arcus-agent memcached", flag.ExitOnError)
	ensembleFlag(flags, &config.Ensemble)
	flags.StringVar(&config.ServiceCode, "service-code", "", "service code that the node is mapped to")
	flags.StringVar(&config.Host, "host", "", "host name under which the node is mapped")
	flags.IntVar(&config.Port, "port", arcus.Port, "port of the server")
	flags.StringVar(&config.TuningFile, "tuning-file", "", "JSON file with memlimit and connections")
	flags.DurationVar(&config.Patience, "patience", 15*time.Second, "how long a server may hang before it is restarted")
	flags.DurationVar(&config.SyncTime, "replication-sync", 0, "how long a slave needs to copy its master; 0 if there is no replication")
	flags.IntVar(&config.MirrorPort, "mirror-port", arcus.ReplicationPort, "port on which the agents of a replicated cache reach each other")
	flags.StringVar(&config.Bind, "bind", "", "the only IP address on which an agent that replicates listens")
	flags.StringVar(&config.ScratchDir, "scratch-dir", os.TempDir(), "folder for the ledgers of a hand-over, and the socket of a replicated server")
	flags.Func("auth-file", "JSON file with the users and the agent's own credentials", func(path string) (err error) {
		config.Auth, err = agentapi.OpenAuthFile(path)
		config.Dialer.Login = config.Auth.Login
		return err
	})
	self, err := os.Executable()
	if err != nil {
		return err
	}
	worker := flags.String("worker", self, "program that does the steps of a hand-over")
	listen := listenFlag(flags)
	if err := flags.Parse(args); err != nil {
		return err
	}
	config.Command, config.Worker = flags.Args(), []string{*worker, "handover"}
	if config.Ensemble.Servers == nil || config.ServiceCode == "" || config.Host == "" || config.TuningFile == "" || len(config.Command) == 0 {
		return errors.New("--zookeeper, --service-code, --host, --tuning-file and a command are required")
	}

	report := agent.NewReport(log)
	server := &exporter.Cache{Address: net.JoinHostPort(cmp.Or(config.Bind, "127.0.0.1"), strconv.Itoa(config.Port)), Dialer: &config.Dialer}
	handler := agent.Handler(report, server.Scrape)
	handler.HandleFunc("GET "+agentapi.FiguresPath, server.ServeFigures)
	if err := serve(ctx, *listen, handler, log); err != nil {
		return err
	}
	return cachenode.Run(ctx, config, report, log)
}
