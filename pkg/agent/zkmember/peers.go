package zkmember

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func (m *member) isOwnIP(ip string) bool {
	return slices.Contains(strings.Split(m.IPs, ","), ip)
}

// askPeers returns what the other members' agents know, which they tell with or without a quorum.
func (m *member) askPeers(ctx context.Context) []agentapi.Member {
	ips := agent.Lookup(ctx, m.Service+".") // Without DNS, the disk has to do.
	ips = slices.DeleteFunc(ips, m.isOwnIP)
	peers := make([]agentapi.Member, len(ips))
	var requests sync.WaitGroup
	for i, ip := range ips {
		requests.Go(func() {
			status, err := agentapi.FetchStatus(ctx, agentapi.Timeout, func(ctx context.Context) (net.Conn, error) {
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
