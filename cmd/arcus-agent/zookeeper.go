package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"os"
	"strconv"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agent/zkmember"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/exporter"
	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

func runZookeeper(ctx context.Context, args []string, log *slog.Logger) error {
	config := zkmember.Config{
		IPs: os.Getenv(agentapi.PodIPsVariable), SuperDigest: os.Getenv(agentapi.SuperDigestVariable), Output: os.Stdout,
	}
	flags := flag.NewFlagSet("arcus-agent zookeeper", flag.ExitOnError)
	flags.StringVar(&config.PodName, "pod", "", "name of this pod, which ends in its ordinal")
	flags.StringVar(&config.Service, "service", "", "full name of the headless Service")
	flags.StringVar(&config.DataDir, "data-dir", "", "folder for the database and the configuration")
	flags.StringVar(&config.CharterFile, "charter-file", "", "JSON file with the operator's order to form an ensemble")
	flags.Func("property", "key=value for zoo.cfg; repeatable", func(line string) error {
		config.Properties = append(config.Properties, line)
		return nil
	})
	listen := listenFlag(flags)
	if err := flags.Parse(args); err != nil {
		return err
	}
	config.Command = flags.Args()
	if config.Service == "" || config.DataDir == "" || config.SuperDigest == "" || len(config.Command) == 0 {
		return errors.New("--pod, --service, --data-dir, " + agentapi.SuperDigestVariable + " and a command are required")
	}

	report := agent.NewReport(log)
	server := &exporter.Zookeeper{
		Address: net.JoinHostPort("127.0.0.1", strconv.Itoa(zkadmin.ClientPort)), Member: func() agentapi.Member { return report.Status().Member },
	}
	if err := serve(ctx, *listen, agent.Handler(report, server.Scrape), log); err != nil {
		return err
	}
	return zkmember.Run(ctx, config, report, log)
}
