//go:build compat

package compat

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestASchemaMayWidenAndNeverNarrow(t *testing.T) {
	parse := func(text string) (parsed schema) {
		require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
		return parsed
	}
	for _, c := range []struct{ narrow, wide string }{
		{`{properties: {a: {}}}`, `{properties: {a: {}, b: {default: 1}}}`},
		{`{items: {properties: {}}}`, `{items: {properties: {a: {}}}}`},
		{`{additionalProperties: {maxLength: 1}}`, `{additionalProperties: {maxLength: 2}}`},
		{`{additionalProperties: false}`, `{}`},
		{`{minimum: 1}`, `{minimum: 0}`},
		{`{minimum: 0}`, `{}`},
		{`{maxItems: 9}`, `{}`},
		{`{enum: [a]}`, `{enum: [b, a]}`},
		{`{enum: [a]}`, `{}`},
		{`{required: [a, b]}`, `{required: [b]}`},
		{`{required: [a]}`, `{}`},
		{`{pattern: a}`, `{}`},
		{`{}`, `{nullable: true}`},
		{`{default: 7}`, `{description: The default is 7.}`},
		{`{default: false}`, `{}`},
	} {
		assert.Empty(t, compareSchemas("x", parse(c.narrow), parse(c.wide)), c)
		assert.Len(t, compareSchemas("x", parse(c.wide), parse(c.narrow)), 1, c)
	}
	for _, c := range []struct{ one, other string }{
		{`{type: string}`, `{type: integer}`}, {`{pattern: a}`, `{pattern: b}`},
		{`{default: 1}`, `{}`}, {`{default: 1}`, `{default: 2}`}, {`{default: 1}`, `{description: The default is 2.}`},
	} {
		assert.Len(t, compareSchemas("x", parse(c.one), parse(c.other)), 1, c)
		assert.Len(t, compareSchemas("x", parse(c.other), parse(c.one)), 1, c)
	}
}
