package zkmember

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const lookupTimeout = 2 * time.Second

func lookup(ctx context.Context, host string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return net.DefaultResolver.LookupHost(ctx, host)
}

func (m *member) isOwnIP(ip string) bool {
	return slices.Contains(strings.Split(m.IPs, ","), ip)
}

// checkOwnName guards against a server that cannot bind, or that leads and never commits because it takes
// its own address for a changed one.
func (m *member) checkOwnName(ctx context.Context) error {
	host := m.disk.hostOf(m.disk.id)
	if ips, _ := lookup(ctx, host); !slices.ContainsFunc(ips, m.isOwnIP) {
		return fmt.Errorf("its name %s does not resolve to its address: check the operator's --cluster-domain", host)
	}
	return nil
}

// askPeers returns what the other members' agents know, which they tell with or without a quorum.
func (m *member) askPeers(ctx context.Context) []agentapi.Member {
	ips, _ := lookup(ctx, m.Service+".") // Without DNS, the disk has to do.
	ips = slices.DeleteFunc(ips, m.isOwnIP)
	peers := make([]agentapi.Member, len(ips))
	var requests sync.WaitGroup
	for i, ip := range ips {
		requests.Go(func() {
			status, err := agentapi.FetchStatus(ctx, func(ctx context.Context) (net.Conn, error) {
				return zookeeper.DialDirect(ctx, net.JoinHostPort(ip, strconv.Itoa(agentapi.Port)))
			})
			// DNS may still list an address that has passed to a member of another ensemble.
			if err == nil && status.Member.Ensemble == m.Service {
				peers[i] = status.Member
			}
		})
	}
	requests.Wait()
	return peers
}
