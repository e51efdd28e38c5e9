//go:build compat

// Package compat checks that the tree still offers what each commit in RELEASES did. Both sides are read from their
// source, so there is no recorded list that could be edited to match a break.
package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/release"
)

const root = "../.."

// check returns each way in which the later tree breaks what the earlier one offered.
type check func(t *testing.T, earlier, later *tree) (breaks []string)

var checks = map[string]check{
	"Go API":          goAPI,
	"CRD names":       keeps(crdNames),
	"CRD fields":      crdFields,
	"manifests":       manifests,
	"operator flags":  keeps(operatorFlags),
	"agent flags":     keeps(agentFlags),
	"plugin commands": keeps(pluginCommands),
	"variables":       keeps(variables),
	"metrics":         keeps(metrics),
	"JSON names":      keeps(jsonNames),
	"chart values":    chartValues,
	"catalog":         catalogBundles,
}

func TestCompatibility(t *testing.T) {
	current := newTree(t, root)
	for i, each := range release.All(t, root) {
		released := newTree(t, each.Dir)
		t.Run("with "+each.Version, func(t *testing.T) {
			runChecks(t, released, current, func(t *testing.T, _ string, breaks []string) {
				for _, each := range breaks {
					t.Error(each)
				}
			})
		})
		if i > 0 {
			continue
		}
		t.Run("each check finds deliberate breaks", func(t *testing.T) {
			runChecks(t, released, breakCopy(t, released), func(t *testing.T, name string, breaks []string) {
				require.NotEmpty(t, deliberateBreaks[name])
				for _, deliberate := range deliberateBreaks[name] {
					assert.Contains(t, strings.Join(breaks, "\n"), deliberate.finding)
				}
			})
		})
	}
}

func runChecks(t *testing.T, earlier, later *tree, judge func(t *testing.T, name string, breaks []string)) {
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			judge(t, name, check(t, earlier, later))
		})
	}
}

// offers maps the name of each thing that a tree offers to what else users rely on, if anything.
type offers map[string]string

// keeps is the check that nothing offered has gone or changed.
func keeps(read func(*testing.T, *tree) offers) check {
	return func(t *testing.T, earlier, later *tree) (breaks []string) {
		before, after := read(t, earlier), read(t, later)
		require.NotEmpty(t, before)
		for _, name := range slices.Sorted(maps.Keys(before)) {
			if now, kept := after[name]; !kept {
				breaks = append(breaks, name+" is gone")
			} else if now != before[name] {
				breaks = append(breaks, fmt.Sprintf("%s was %q and is %q", name, before[name], now))
			}
		}
		return breaks
	}
}
