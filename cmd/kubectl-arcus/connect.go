package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/netip"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/router"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// A router lets one value take at most this fraction of its memory.
const valuesInMemory = 16

type localPort struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Address   string `json:"address"`
}

func (l localPort) printText(out io.Writer) {
	printRow(out, fmt.Sprintf("Cache %s/%s is at %s until you press Ctrl-C", l.Namespace, l.Name, l.Address))
}

func (p *plugin) connectCommand() *cobra.Command {
	var host string
	var port int
	command := &cobra.Command{
		Use:   "connect [NAME] [-- COMMAND [ARGUMENT...]]",
		Short: "Open a local port to a cache, for telnet and any memcached client",
		Long: "Open a local port to a cache, for telnet and any memcached client. The cache needs no router.\n\n" +
			"A COMMAND is run with the port's address in " + addressVariable + ". The port closes when it ends, and its exit status is passed on.",
		RunE: func(command *cobra.Command, args []string) error {
			name, script, err := splitAtDash(args, command.ArgsLenAtDash())
			if err != nil {
				return err
			}
			if script != nil && !command.Flags().Changed("port") {
				port = 0
			}
			cache, err := p.findCache(command.Context(), name)
			if err != nil {
				return err
			}
			listener, err := p.listen(command.Context(), host, port)
			if err != nil {
				return err
			}
			defer listener.Close()
			address := dialable(listener.Addr())
			return p.whileRouting(command.Context(), cache, listener, func(ctx context.Context) error {
				if script != nil {
					return p.runScript(command.InOrStdin(), script, address)
				}
				ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
				defer stop()
				if err := p.print(localPort{cache.Namespace, cache.Name, address}); err != nil {
					return err
				}
				<-ctx.Done()
				return nil
			})
		},
	}
	command.Flags().StringVar(&host, "address", "127.0.0.1", "The local address to listen on.")
	command.Flags().IntVar(&port, "port", arcus.Port, "The local port. With 0, or with a COMMAND and without this flag, a free one is chosen.")
	return command
}

func splitAtDash(args []string, dash int) (name, script []string, err error) {
	if name = args; dash >= 0 {
		name, script = args[:dash], args[dash:]
	}
	switch {
	case len(name) > 1:
		err = errors.New("name one cache, and put -- before a command")
	case dash >= 0 && len(script) == 0:
		err = errors.New("a command has to follow --")
	case dash >= 0:
		_, err = exec.LookPath(script[0])
	}
	return name, script, err
}

func (p *plugin) listen(ctx context.Context, host string, port int) (net.Listener, error) {
	if port < 0 || port > math.MaxUint16 {
		return nil, errors.New("--port must be from 0 to 65535")
	}
	if host == "" {
		return nil, errors.New("--address cannot be empty: use 127.0.0.1, or 0.0.0.0 for all of this machine's")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port or --address, or --port 0 for any free port", err)
	}
	if !addressOf(listener.Addr()).Addr().IsLoopback() {
		fmt.Fprintf(p.warnings, "warning: --address %s is not loopback: whoever reaches this port can read, change and flush the cache without a login\n", host)
	}
	return listener, nil
}

func addressOf(listening net.Addr) netip.AddrPort {
	address, _ := netip.ParseAddrPort(listening.String()) // That of a TCP listener always parses.
	return address
}

// dialable names loopback in place of all addresses, to which not every system can connect.
func dialable(listening net.Addr) string {
	if address := addressOf(listening); address.Addr().IsUnspecified() {
		return fmt.Sprint("127.0.0.1:", address.Port())
	}
	return listening.String()
}

// newRouter returns one that reaches ZooKeeper and the nodes through tunnels.
func (p *plugin) newRouter(ctx context.Context, cache *arcusv1.ArcusMemcached) (*router.Router, error) {
	nodes := nodeTunnels{p, cache}
	if err := nodes.checkRights(ctx); err != nil {
		return nil, err
	}
	address, err := currentEnsemble(cache)
	if err != nil {
		return nil, err
	}
	ensemble, err := p.targetOf(cache, address, zookeeper.Access{})
	if err != nil {
		return nil, err
	}
	limits := router.DefaultLimits()
	limits.Timeout += p.pods.Leeway()
	limits.ValueBytes = cmp.Or(int(cache.Spec.Configuration.MaxItemSizeKB)<<10, limits.ValueBytes)
	limits.MemoryBytes = max(limits.MemoryBytes, valuesInMemory*limits.ValueBytes)
	return router.New(router.Config{
		Ensemble: ensemble, ServiceCode: cache.ServiceCode(), Nodes: arcus.Dialer{Connect: nodes.connect, Login: nodes.logIn}, Limits: limits,
	})
}

// whileRouting serves from before use is called until it has returned.
func (p *plugin) whileRouting(ctx context.Context, cache *arcusv1.ArcusMemcached, listener net.Listener, use func(context.Context) error) error {
	r, err := p.newRouter(ctx, cache)
	if err != nil {
		return err
	}
	// Ctrl-C also reaches a script, which may need the cache to clean up.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stopUsing := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer stopUsing()
		served <- r.Serve(serving, listener)
	}()
	if err = awaitRing(ctx, r); err == nil {
		go p.reportTrouble(serving, r)
		go p.followRevocations(serving, cache, r)
		err = use(ctx)
	}
	stopServing()
	return cmp.Or(<-served, err)
}
