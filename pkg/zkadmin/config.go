// Package zkadmin administers ZooKeeper servers: their membership, their state and the super user.
package zkadmin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The ports of every member.
const (
	ClientPort   = 2181
	QuorumPort   = 2888
	ElectionPort = 3888
)

// Config is one version of an ensemble's membership. A member's address follows from its id.
type Config struct {
	// Version is the zxid that set it, and 0 for a configuration that the ensemble never agreed on.
	Version int64 `json:"version,string"`
	// IDs are the voting members, in rising order.
	IDs []int `json:"ids"`
}

// ParseConfig reads the server and version lines of a dynamic configuration, and passes over all others.
func ParseConfig(text string) (Config, error) {
	var config Config
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if number, isServer := strings.CutPrefix(key, "server."); isServer && !strings.Contains(value, ":observer") {
			id, err := strconv.ParseUint(number, 10, 8)
			if err != nil {
				return Config{}, fmt.Errorf("%q does not name a server by an id from 0 to 255", key)
			}
			config = config.With(int(id))
		}
		if key == "version" {
			version, err := strconv.ParseInt(value, 16, 64)
			if err != nil || version < 0 {
				return Config{}, fmt.Errorf("the configuration's version %q is not a zxid", value)
			}
			config.Version = version
		}
	}
	return config, nil
}

// Has reports whether a member votes.
func (c Config) Has(id int) bool { return slices.Contains(c.IDs, id) }

// With returns the configuration with one more member.
func (c Config) With(id int) Config {
	c.IDs = slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(c.IDs), id))))
	return c
}

// Without returns the configuration with one member less.
func (c Config) Without(id int) Config {
	c.IDs = slices.DeleteFunc(slices.Clone(c.IDs), func(other int) bool { return other == id })
	return c
}

// Highest returns the highest id, or 0.
func (c Config) Highest() int { return slices.Max(append([]int{0}, c.IDs...)) }

// HasQuorum reports whether a majority of the members meet a condition.
func (c Config) HasQuorum(counts func(id int) bool) bool {
	var votes int
	for _, id := range c.IDs {
		if counts(id) {
			votes++
		}
	}
	return 2*votes > len(c.IDs)
}

// Newer returns the one with the higher version, and c if they are level.
func (c Config) Newer(other Config) Config {
	if other.Version > c.Version {
		return other
	}
	return c
}

// ServerLine is a member's line in a configuration.
func ServerLine(id int, host string) string {
	return fmt.Sprintf("server.%d=%s:%d:%d:participant;%d", id, host, QuorumPort, ElectionPort, ClientPort)
}
