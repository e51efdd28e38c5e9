package arcus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Stats are a server's figures by name.
type Stats map[string]string

// Int returns a figure, or 0 if the server does not report it.
func (s Stats) Int(name string) int64 {
	value, _ := strconv.ParseInt(s[name], 10, 64)
	return value
}

// Float is Int for a figure with a fraction.
func (s Stats) Float(name string) float64 {
	if value, err := strconv.ParseFloat(s[name], 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
		return value
	}
	return 0
}

// Sum adds up figures.
func (s Stats) Sum(names ...string) (sum int64) {
	for _, name := range names {
		sum += s.Int(name)
	}
	return sum
}

// Stats returns the general figures.
func (c *Conn) Stats(ctx context.Context) (Stats, error) {
	return c.stats(ctx, "stats")
}

// Settings returns the settings in effect.
func (c *Conn) Settings(ctx context.Context) (Stats, error) {
	return c.stats(ctx, "stats settings")
}

// OtherConnections returns how many connections are open besides this one.
func (c *Conn) OtherConnections(ctx context.Context) (int64, error) {
	stats, err := c.Stats(ctx)
	return max(0, stats.Int("curr_connections")-1), err
}

// Paused reports whether the server has given up its ZooKeeper session and waits for Rejoin. It stays
// false while the ensemble is merely unreachable.
func (c *Conn) Paused(ctx context.Context) (bool, error) {
	stats, err := c.stats(ctx, "stats zookeeper")
	if _, refused := errors.AsType[*ReplyError](err); refused {
		stats, err = c.Stats(ctx) // Before 1.13.2 the figure is among the general ones.
	}
	return stats["zk_connected"] == "false", err
}

// SessionTimeout returns what ZooKeeper granted the server.
func (c *Conn) SessionTimeout(ctx context.Context) (time.Duration, error) {
	stats, err := c.stats(ctx, "stats zookeeper")
	return time.Duration(stats.Int("zk_timeout")) * time.Millisecond, err
}

func (c *Conn) stats(ctx context.Context, command string) (Stats, error) {
	stats := Stats{}
	return stats, c.eachLine(ctx, command, func(line string) bool {
		figure, ok := strings.CutPrefix(line, "STAT ")
		if name, value, _ := strings.Cut(figure, " "); ok {
			stats[name] = value
		}
		return ok
	})
}

// eachLine passes on the lines of a reply up to its END. A first line that take does not accept is a refusal.
func (c *Conn) eachLine(ctx context.Context, command string, take func(line string) bool) error {
	return c.exchange(ctx, command, func() error {
		for i := range maxStatsLines {
			switch line, err := c.readLine(); {
			case err != nil || line == "END":
				return err
			case take(line):
			case i == 0:
				return &ReplyError{command, line}
			default:
				return fmt.Errorf("the reply to %q has the line %q", command, line)
			}
		}
		return fmt.Errorf("the reply to %q is longer than %d lines", command, maxStatsLines)
	})
}
