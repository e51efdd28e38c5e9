package arcus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// A command may have 30 words.
	prefixesPerRequest = 20
	maxPrefixPages     = 100
)

// Prefix has the figures of the keys that share what comes before their first colon.
type Prefix struct {
	Name         string
	Items, Bytes int64
	// Gets and Hits count the gets of all item types.
	Gets, Hits int64
}

// Prefixes returns so many of the largest, from among the first 10,000.
func (c *Conn) Prefixes(ctx context.Context, limit int) ([]Prefix, error) {
	// Since 1.14.1 a server lists no more than 50 at once.
	sizes, err := c.prefixFigures(ctx, "stats prefixes")
	if _, refused := errors.AsType[*ReplyError](err); refused {
		sizes, err = c.scanPrefixes(ctx)
	}
	if err != nil {
		return nil, err
	}
	names := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b].Int("tsz"), sizes[a].Int("tsz")), cmp.Compare(a, b))
	})
	names = names[:min(limit, len(names))]
	uses, err := c.prefixUses(ctx, names)
	prefixes := make([]Prefix, len(names))
	for i, name := range names {
		prefixes[i] = Prefix{
			Name: name, Items: sizes[name].Int("itm"), Bytes: sizes[name].Int("tsz"),
			Gets: uses[name].Sum("get", "lgs", "sgs", "mgs", "bgs"), Hits: uses[name].Sum("hit", "lgh", "sgh", "mgh", "bgh"),
		}
	}
	return prefixes, err
}

func (c *Conn) prefixUses(ctx context.Context, names []string) (map[string]Stats, error) {
	uses, err := c.prefixFigures(ctx, "stats detail dump")
	if _, refused := errors.AsType[*ReplyError](err); !refused {
		return uses, err
	}
	for some := range slices.Chunk(names, prefixesPerRequest) {
		more, err := c.prefixFigures(ctx, "stats prefixlist operation "+strings.Join(some, " "))
		if err != nil {
			return nil, err
		}
		maps.Copy(uses, more)
	}
	return uses, nil
}

// prefixFigures reads lines of "PREFIX name figure value figure value ...".
func (c *Conn) prefixFigures(ctx context.Context, command string) (map[string]Stats, error) {
	prefixes := map[string]Stats{}
	return prefixes, c.eachLine(ctx, command, func(line string) bool {
		words := strings.Fields(line)
		if len(words) < 2 || words[0] != "PREFIX" {
			return false
		}
		figures := Stats{}
		for i := 2; i+1 < len(words); i += 2 {
			figures[words[i]] = words[i+1]
		}
		prefixes[words[1]] = figures
		return true
	})
}

func (c *Conn) scanPrefixes(ctx context.Context) (map[string]Stats, error) {
	prefixes, cursor := map[string]Stats{}, "0"
	for range maxPrefixPages {
		heading := true
		err := c.eachLine(ctx, fmt.Sprintf("scan prefix %s count 100", cursor), func(line string) bool {
			switch words := strings.Fields(line); {
			case heading && len(words) == 3 && words[0] == "PREFIXES":
				heading, cursor = false, words[2]
			case !heading && len(words) == 4:
				prefixes[words[0]] = Stats{"itm": words[1], "tsz": words[2]}
			default:
				return false
			}
			return true
		})
		if err != nil || cursor == "0" {
			return prefixes, err
		}
	}
	return prefixes, nil
}
