package zookeeper

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var serverPattern = regexp.MustCompile(`^[-.\w*]+:([0-9]+|\*)$`)

// Allowlist limits which servers may be named. An empty one allows all. It is a flag.Value.
type Allowlist []string

// Set adds comma-separated patterns of the form host[:port], in which * stands for any text.
func (l *Allowlist) Set(patterns string) error {
	for pattern := range strings.SplitSeq(strings.ToLower(patterns), ",") {
		if pattern = strings.TrimSpace(pattern); pattern == "" {
			continue
		}
		if !strings.Contains(pattern, ":") {
			pattern += ":" + DefaultPort
		}
		if !serverPattern.MatchString(pattern) {
			return fmt.Errorf("%q is not of the form host[:port], with * for any text", pattern)
		}
		*l = append(*l, pattern)
	}
	return nil
}

func (l *Allowlist) String() string {
	return strings.Join(*l, ",")
}

// Check returns an error that names the first server of address that is not allowed.
func (l *Allowlist) Check(address Address) error {
	for _, server := range address.Servers {
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, server) // Set lets no malformed pattern in.
			return matched
		}
		if len(*l) > 0 && !slices.ContainsFunc(*l, matches) {
			return fmt.Errorf("%s is not among the servers that this operator allows (%s)", server, l)
		}
	}
	return nil
}
