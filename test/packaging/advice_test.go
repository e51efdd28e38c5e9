//go:build integration

package packaging

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	advisesDeleting = regexp.MustCompile(`(?i)\bdelete (it|that|this|these|them|each|the|its|claim|pod|job|znode)\b|kubectl delete`)
	saysWhenSafe    = regexp.MustCompile(`only if|unless|costs no data`)
)

func isUnsafeAdvice(message string) bool {
	return advisesDeleting.MatchString(message) && !saysWhenSafe.MatchString(message)
}

// Whether each condition is the right one is for the tests of that message to show.
func TestEveryAdviceToDeleteSaysWhenThatIsSafe(t *testing.T) {
	require.True(t, isUnsafeAdvice("cannot grow: delete each such claim"))
	var advice int
	for _, tree := range []string{"apis", "cmd", "controllers", "pkg"} {
		require.NoError(t, filepath.WalkDir(root+tree, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			for node := range ast.Preorder(file) {
				if literal, ok := node.(*ast.BasicLit); ok && advisesDeleting.MatchString(literal.Value) {
					advice++
					assert.False(t, isUnsafeAdvice(literal.Value), "%s: %s", name, literal.Value)
				}
			}
			return err
		}))
	}
	assert.Positive(t, advice)
}
