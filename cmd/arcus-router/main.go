// Command arcus-router gives a cache one address for any memcached client. It is a program of its own, so that the agent of every pod stays small.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/arcus-operator/arcus-operator/cmd/internal/termination"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/router"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const httpTimeout = 10 * time.Second

type options struct {
	router.Config
	clients, http string
}

func main() {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	if err := run(os.Args[1:], log); err != nil {
		log.Error("Exiting", "error", err)
		termination.Leave(err.Error())
		os.Exit(1)
	}
}

func parse(args []string) (*options, error) {
	o := &options{}
	limits, defaults := &o.Limits, router.DefaultLimits()
	flags := flag.NewFlagSet("arcus-router", flag.ExitOnError)
	connectString := flags.String("zookeeper", "", "connect string of the ensemble")
	flags.StringVar(&o.ServiceCode, "service-code", "", "service code of the cache")
	flags.StringVar(&o.clients, "listen", ":"+strconv.Itoa(arcus.Port), "address for clients")
	flags.StringVar(&o.http, "http", ":"+strconv.Itoa(agentapi.Port), "address for probes, the status and metrics")
	authFile := flags.String("auth-file", "", "JSON file with the users and the router's own credentials")
	flags.StringVar(&o.TLS.Certificate, "tls-cert", "", "PEM file with the certificate; clients must then connect with TLS")
	flags.StringVar(&o.TLS.Key, "tls-key", "", "PEM file with the certificate's key")
	flags.StringVar(&o.TLS.ClientCA, "tls-client-ca", "", "PEM file with the authorities of the certificates that clients may show")
	flags.BoolVar(&o.TLS.RequireClientCertificate, "tls-require-client-cert", false, "refuse clients that show no certificate")
	flags.IntVar(&limits.Connections, "max-connections", defaults.Connections, "limit on clients")
	flags.IntVar(&limits.ValueBytes, "max-value-bytes", defaults.ValueBytes, "size of the largest value that may be stored")
	flags.IntVar(&limits.Keys, "max-keys", defaults.Keys, "limit on the keys of one request")
	flags.IntVar(&limits.MemoryBytes, "memory-bytes", defaults.MemoryBytes, "memory that the router may take")
	flags.DurationVar(&limits.Idle, "idle-timeout", defaults.Idle, "how long a client may do nothing; 0 for ever")
	flags.DurationVar(&limits.Timeout, "timeout", defaults.Timeout, "how long a request waits for its node")
	flags.DurationVar(&o.DrainDelay, "drain-delay", 5*time.Second, "how long new connections are still taken after SIGTERM")
	err := flags.Parse(args)
	switch {
	case err != nil:
		return nil, err
	case flags.NArg() > 0:
		return nil, fmt.Errorf("%q is no flag: see --help", flags.Arg(0))
	case *connectString == "" || o.ServiceCode == "":
		return nil, errors.New("--zookeeper and --service-code are required")
	}
	if o.Ensemble.Address, err = zookeeper.ParseAddress(*connectString); err != nil {
		return nil, fmt.Errorf("--zookeeper: %w", err)
	}
	if *authFile != "" {
		if o.Auth, err = agentapi.OpenAuthFile(*authFile); err != nil {
			return nil, fmt.Errorf("--auth-file: %w", err)
		}
	}
	return o, nil
}

func run(args []string, log *slog.Logger) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	o, err := parse(args)
	if err != nil {
		return err
	}
	o.Log = log
	r, err := router.New(o.Config)
	if err != nil {
		return err
	}
	// The rest is for the program itself, and for the kernel's buffers of its sockets.
	debug.SetMemoryLimit(int64(o.Limits.MemoryBytes) / 8 * 5)
	clients, err := new(net.ListenConfig).Listen(ctx, "tcp", o.clients)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	probes, err := new(net.ListenConfig).Listen(ctx, "tcp", o.http)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	server := &http.Server{Handler: r.Handler(), ReadTimeout: httpTimeout, WriteTimeout: httpTimeout}
	go func() { log.Error("The HTTP interface failed", "error", server.Serve(probes)) }()
	return r.Serve(ctx, clients)
}
