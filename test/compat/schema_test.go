//go:build compat

package compat

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// schema is a JSON schema, as a CRD and a chart both have one.
type schema = map[string]any

// keywordRules say whether a keyword's later value still admits all that its earlier one did, with the same meaning. Nil
// is an absent keyword. CEL rules cannot be compared: the released manifests are run through them instead.
var keywordRules = []struct {
	keywords []string
	holds    func(before, after any) bool
}{
	{[]string{"type", "x-kubernetes-int-or-string", "x-kubernetes-list-type", "x-kubernetes-list-map-keys"}, reflect.DeepEqual},
	{[]string{"format", "pattern", "multipleOf", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum", "allOf", "anyOf", "oneOf", "not"},
		func(before, after any) bool { return after == nil || reflect.DeepEqual(before, after) }},
	{[]string{"nullable", "x-kubernetes-preserve-unknown-fields"}, func(before, after any) bool { return before != true || after == true }},
	{[]string{"additionalProperties"}, func(before, after any) bool { return before == false || after != false }},
	{[]string{"minimum", "minLength", "minItems", "minProperties"},
		func(before, after any) bool {
			return after == nil || before != nil && as[float64](after) <= as[float64](before)
		}},
	{[]string{"maximum", "maxLength", "maxItems", "maxProperties"},
		func(before, after any) bool {
			return after == nil || before != nil && as[float64](after) >= as[float64](before)
		}},
	{[]string{"enum"}, func(before, after any) bool { return after == nil || before != nil && containsAll(after, before) }},
	{[]string{"required"}, containsAll},
}

// as returns the zero value for what is absent or of another type.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func containsAll(list, elements any) bool {
	return !slices.ContainsFunc(as[[]any](elements), func(element any) bool { return !slices.Contains(as[[]any](list), element) })
}

// keepsDefault reports whether a field that is left out means what it did. A default may move from the schema into the
// operator: the description then names it, and a test in apis/v1 holds the operator to that. No user writes a status.
func keepsDefault(path string, before, after schema) bool {
	was, is := before["default"], after["default"]
	if was != nil && is == nil {
		description := strings.Join(strings.Fields(as[string](after["description"])), " ")
		return reflect.ValueOf(was).IsZero() || strings.HasSuffix(description, fmt.Sprintf("The default is %v.", was))
	}
	return reflect.DeepEqual(was, is) || was == nil && strings.HasSuffix(path, " .status")
}

// compareSchemas returns where a document that the earlier schema admits could be refused, cut or read otherwise.
func compareSchemas(path string, before, after schema) (breaks []string) {
	switch {
	case before == nil:
		return nil
	case after == nil:
		return []string{path + " is gone"}
	}
	for _, rule := range keywordRules {
		for _, keyword := range rule.keywords {
			if !rule.holds(before[keyword], after[keyword]) {
				breaks = append(breaks, fmt.Sprintf("%s: %s was %v and is %v", path, keyword, before[keyword], after[keyword]))
			}
		}
	}
	if !keepsDefault(path, before, after) {
		breaks = append(breaks, fmt.Sprintf("%s: default was %v and is %v", path, before["default"], after["default"]))
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		breaks = append(breaks, compareSchemas(path+"[*]", as[schema](before[keyword]), as[schema](after[keyword]))...)
	}
	fieldsBefore, fieldsAfter := as[schema](before["properties"]), as[schema](after["properties"])
	for _, name := range slices.Sorted(maps.Keys(fieldsBefore)) {
		breaks = append(breaks, compareSchemas(path+"."+name, as[schema](fieldsBefore[name]), as[schema](fieldsAfter[name]))...)
	}
	return breaks
}
