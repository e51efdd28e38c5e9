package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

func TestWhichMasterIsMoved(t *testing.T) {
	// A member is M or S in the ring, y a listed slave that still copies, or - unlisted.
	for _, test := range []struct{ roles, target, master, refusal string }{
		{"SM", "g0", "p1", ""},
		{"MS-", "p0", "p0", ""},
		{"MS", "p1", "", "pod p1 is not the master of group g0: that is p0"},
		{"M-", "g0", "", "no slave in sync"},
		{"MSy", "g0", "", "pod p2 is not in sync"},
		{"--", "g0", "", "no master"},
	} {
		var members []*fleet.Pod
		ring := []registry.Entry{"g1^M^10.0.0.1:11211-elsewhere"}
		for seat, role := range test.roles {
			pod := &fleet.Pod{Name: fmt.Sprint("p", seat), Object: &corev1.Pod{}, Agent: &agentapi.Status{Phase: agentapi.Syncing}}
			pod.Object.Status.PodIPs = []corev1.PodIP{{IP: fmt.Sprint("10.0.0.", seat)}}
			if members = append(members, pod); role == 'M' || role == 'S' {
				pod.Agent.Phase = agentapi.Joined
			}
			if role != '-' {
				ring = append(ring, registry.Entry(fmt.Sprintf("g0^%s^%s-%s.host", strings.ReplaceAll(string(role), "y", "S"), pod.CacheAddress(), pod.Name)))
			}
		}
		master, err := masterToMove("g0", members, ring, test.target)
		if test.refusal != "" {
			require.ErrorContains(t, err, test.refusal, test)
			continue
		}
		require.NoError(t, err, test)
		assert.Equal(t, test.master, master.Name, test)
	}
}
