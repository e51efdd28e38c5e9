//go:build compat

package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Variables, metrics and JSON names are read from the source, because no one run of a program shows them all.

var (
	productSource = []string{"main.go", "cmd", "controllers", "pkg"}
	// jsonSource holds what agents answer and store, and what the plugin prints.
	jsonSource = []string{"pkg/agentapi", "cmd/kubectl-arcus"}

	readsVariable = regexp.MustCompile(`(?i)^(getenv|lookupenv)$`)
	metricName    = regexp.MustCompile(`^(arcus|memcached)_[a-z0-9_]+$`)
)

// nodesIn returns all of one type from the Go files at and below some paths, but for tests.
func nodesIn[N ast.Node](t *testing.T, tr *tree, paths ...string) (nodes []N) {
	for _, top := range paths {
		require.NoError(t, filepath.WalkDir(tr.path(top), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			for node := range ast.Preorder(file) {
				if typed, ok := node.(N); ok {
					nodes = append(nodes, typed)
				}
			}
			return nil
		}))
	}
	return nodes
}

// nameOf returns an identifier without its package, or "".
func nameOf(expression ast.Expr) string {
	if selector, ok := expression.(*ast.SelectorExpr); ok {
		expression = selector.Sel
	}
	if identifier, ok := expression.(*ast.Ident); ok {
		return identifier.Name
	}
	return ""
}

// textOf returns the value of a string literal, or "".
func textOf(expression ast.Expr) (text string) {
	if literal, ok := expression.(*ast.BasicLit); ok && literal != nil {
		text, _ = strconv.Unquote(literal.Value)
	}
	return text
}

// firstArguments yields each function that the product calls with a literal string, or a name for one, and that string.
func firstArguments(t *testing.T, tr *tree, yield func(function, argument string)) {
	constants := map[string][]string{}
	for _, declaration := range nodesIn[*ast.ValueSpec](t, tr, productSource...) {
		for i, value := range declaration.Values {
			constants[declaration.Names[i].Name] = append(constants[declaration.Names[i].Name], textOf(value))
		}
	}
	for _, call := range nodesIn[*ast.CallExpr](t, tr, productSource...) {
		if len(call.Args) == 0 {
			continue
		}
		for _, text := range append(constants[nameOf(call.Args[0])], textOf(call.Args[0])) {
			if text != "" {
				yield(nameOf(call.Fun), text)
			}
		}
	}
}

func variables(t *testing.T, tr *tree) offers {
	found := offers{}
	firstArguments(t, tr, func(function, argument string) {
		if readsVariable.MatchString(function) {
			found["variable "+argument] = ""
		}
	})
	return found
}

func metrics(t *testing.T, tr *tree) offers {
	found := offers{}
	add := func(_, text string) {
		if metricName.MatchString(text) {
			found["metric "+text] = ""
		}
	}
	firstArguments(t, tr, add)
	for _, option := range nodesIn[*ast.KeyValueExpr](t, tr, productSource...) {
		if nameOf(option.Key) == "Name" {
			add("", textOf(option.Value))
		}
	}
	return found
}

// jsonNames covers the tags, which apidiff ignores. Only exported types are known by name, since the others may be renamed.
func jsonNames(t *testing.T, tr *tree) offers {
	found := offers{}
	for _, folder := range jsonSource {
		for _, declared := range nodesIn[*ast.TypeSpec](t, tr, folder) {
			owner := folder
			if declared.Name.IsExported() {
				owner += "." + declared.Name.Name
			}
			for node := range ast.Preorder(declared) {
				if field, ok := node.(*ast.Field); ok {
					if name, _, _ := strings.Cut(reflect.StructTag(textOf(field.Tag)).Get("json"), ","); name != "" {
						found[owner+": JSON name "+name] = ""
					}
				}
			}
		}
	}
	return found
}
