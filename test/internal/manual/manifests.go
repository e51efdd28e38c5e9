// Package manual finds the YAML that a source tree shows its users.
package manual

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Snippet is a YAML file, or a YAML block of a page.
type Snippet struct {
	File, Text string
}

// IsManifest reports whether the snippet is meant to be applied as it is.
func (s Snippet) IsManifest() bool {
	return path.Ext(s.File) == ".yaml" || strings.HasPrefix(s.Text, "apiVersion:")
}

var (
	patterns  = []string{"README.md", "docs/*.md", "examples/*.yaml", "examples/hello/*.yaml", "examples/monitoring/*.yaml", "config/samples/arcus*"}
	yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")
)

// Snippets returns those of the docs, the samples and the examples, but for OLM's.
func Snippets(t testing.TB, root string) (snippets []Snippet) {
	tree := os.DirFS(root)
	for _, pattern := range patterns {
		names, err := fs.Glob(tree, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			text, err := fs.ReadFile(tree, name)
			require.NoError(t, err)
			if path.Ext(name) == ".yaml" {
				snippets = append(snippets, Snippet{name, string(text)})
				continue
			}
			for _, block := range yamlBlock.FindAllStringSubmatch(string(text), -1) {
				snippets = append(snippets, Snippet{name, block[1]})
			}
		}
	}
	return snippets
}
