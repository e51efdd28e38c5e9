package agent

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"
)

const lookupTimeout = 2 * time.Second

// Lookup returns the addresses of a host, or none if DNS does not tell in time.
func Lookup(ctx context.Context, host string) []string {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	ips, _ := net.DefaultResolver.LookupHost(ctx, host)
	return ips
}

// CheckOwnName fails until a pod's name leads to one of its addresses, which are separated by commas. For a while it
// may lead to its predecessor's.
func CheckOwnName(ctx context.Context, host, ownIPs string) error {
	own := strings.Split(ownIPs, ",")
	if !slices.ContainsFunc(Lookup(ctx, host), func(ip string) bool { return slices.Contains(own, ip) }) {
		return fmt.Errorf("its name %s does not resolve to its address: check the operator's --cluster-domain", host)
	}
	return nil
}
