package main

import (
	"cmp"
	"context"
	"net"
	"os"
	"strconv"
	"strings"
)

const maxHostName = 128

// identity is how a node calls itself in ZooKeeper.
type identity struct {
	ip, host, port string
}

func identify(servers []string, port int) identity {
	local := localIP(servers)
	id := identity{
		ip:   cmp.Or(os.Getenv("ARCUS_CACHE_PUBLIC_IP"), local),
		host: os.Getenv("ARCUS_CACHE_HOSTNAME_OVERWRITE"),
		port: strconv.Itoa(port),
	}
	if id.host == "" {
		id.host, _ = os.Hostname()
		if names, err := net.DefaultResolver.LookupAddr(context.Background(), local); err == nil {
			id.host = strings.TrimSuffix(names[0], ".")
		}
	}
	if len(id.host) > maxHostName {
		exit(exitDataError, "host name %s is too long", id.host)
	}
	return id
}

// localIP returns the IPv4 source address towards the ensemble. Dialling UDP sends nothing.
func localIP(servers []string) string {
	for _, server := range servers {
		if conn, err := new(net.Dialer).DialContext(context.Background(), "udp4", server); err == nil {
			ip, _, _ := net.SplitHostPort(conn.LocalAddr().String())
			_ = conn.Close()
			return ip
		}
	}
	exit(exitUnavailable, "no server of the ensemble has an IPv4 address")
	return ""
}

func (id identity) address() string { return id.ip + ":" + id.port }
func (id identity) entry() string   { return id.address() + "-" + id.host }

// mappingNames are tried in this order, and the first that exists wins.
func (id identity) mappingNames() []string {
	return []string{id.address(), id.host + ":" + id.port, id.ip}
}
