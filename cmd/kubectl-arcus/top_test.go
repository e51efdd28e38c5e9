package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
)

func TestASilentNodeIsExplainedAndSkewsNoOtherRate(t *testing.T) {
	start := time.Now()
	var pods []*fleet.Pod
	for _, name := range []string{"missing", "quick", "silent"} {
		pods = append(pods, &fleet.Pod{Name: name, Object: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: types.UID(name)}}})
	}
	before := &reading{start, pods, map[string]fleet.Answer{"quick": {At: start}, "silent": {At: start}}}
	after := &reading{start.Add(14 * time.Second), pods, map[string]fleet.Answer{
		"quick":  {At: start.Add(2 * time.Second), Figures: agentapi.Figures{Commands: 200, MaxBytes: 1}},
		"silent": {At: start.Add(14 * time.Second), Err: context.DeadlineExceeded},
	}}

	var out strings.Builder
	require.NoError(t, (&plugin{out: &out}).print(loadBetween(before, after)))
	assert.Regexp(t, `\nmissing[ -]+\nquick +100 .*\nsilent[ -]+\nsilent gave no figures: context deadline exceeded\n$`, out.String())

	require.NoError(t, after.failure())
	delete(after.answers, "quick")
	require.ErrorIs(t, after.failure(), context.DeadlineExceeded)
}
