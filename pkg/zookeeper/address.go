// Package zookeeper gives sessions with deadlines, chroots and watches on top of go-zookeeper.
package zookeeper

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// DefaultPort is the client port of a server that names none.
const DefaultPort = "2181"

const blanks = " \t\n\f\r"

var (
	hostName   = regexp.MustCompile(`^(\w[-\w]*\.)*(\w[-\w]*)?[A-Za-z][-\w]*\.?$`)
	chrootPath = regexp.MustCompile(`^(/\w[-.\w]*)*$`)
)

// Address says where an ensemble is and which subtree of it to use.
type Address struct {
	// Servers holds each server as host:port.
	Servers []string
	// Chroot is empty, or a path with no trailing slash.
	Chroot string
}

// ParseAddress reads entries of the form host[:port][/chroot], each of which may be a comma-separated list.
func ParseAddress(entries ...string) (Address, error) {
	var address Address
	for item := range strings.SplitSeq(strings.Join(entries, ","), ",") {
		if item = strings.Trim(item, blanks); item == "" {
			continue
		}
		server, chroot, err := parseServer(item)
		if err != nil {
			return Address{}, fmt.Errorf("%q: %w", item, err)
		}
		if chroot != "" {
			if address.Chroot != "" && address.Chroot != chroot {
				return Address{}, fmt.Errorf("chroots %s and %s differ: name one", address.Chroot, chroot)
			}
			address.Chroot = chroot
		}
		if !slices.Contains(address.Servers, server) {
			address.Servers = append(address.Servers, server)
		}
	}
	if len(address.Servers) == 0 {
		return Address{}, errors.New("no server is named: write host[:port][/chroot]")
	}
	return address, nil
}

func parseServer(item string) (server, chroot string, err error) {
	if slash := strings.IndexByte(item, '/'); slash >= 0 {
		item, chroot = item[:slash], strings.TrimSuffix(item[slash:], "/")
	}
	host, port, hasPort := strings.Cut(item, ":")
	host, port = strings.ToLower(strings.Trim(host, blanks)), strings.Trim(port, blanks)
	if !hasPort {
		port = DefaultPort
	}
	if _, err := netip.ParseAddr(host); err != nil && !hostName.MatchString(host) {
		return "", "", errors.New("the host must be a DNS name or an IPv4 address")
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || port[0] == '0' {
		return "", "", errors.New("the port must be a number from 1 to 65535")
	}
	if !chrootPath.MatchString(chroot) {
		return "", "", errors.New("the chroot must be a path of letters, digits, '_', '.' and '-'")
	}
	return net.JoinHostPort(host, port), chroot, nil
}

// String returns the connect string that ARCUS servers and clients take.
func (a Address) String() string {
	return strings.Join(a.Servers, ",") + a.Chroot
}
