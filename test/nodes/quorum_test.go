//go:build e2e

package nodes

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/arcus-operator/arcus-operator/pkg/zkadmin"
)

// countMembers keeps asking the ensemble's servers, and the result tells the fewest that have answered at once.
// One in an election answers too: it is part of the majority that ends the election.
func (s *scene) countMembers() (fewest func() int32) {
	var least atomic.Int32
	least.Store(s.answeringMembers())
	var counting sync.WaitGroup
	s.Cleanup(counting.Wait)
	counting.Go(func() {
		wait.Until(func() { least.Store(min(least.Load(), s.answeringMembers())) }, 250*time.Millisecond, s.Context().Done())
	})
	return least.Load
}

func (s *scene) answeringMembers() int32 {
	var count atomic.Int32
	var questions sync.WaitGroup
	for _, pod := range s.zk.Pods(s) {
		if pod.Status.PodIP == "" {
			continue
		}
		questions.Go(func() {
			if _, err := zkadmin.Monitor(context.Background(), pod.Status.PodIP+":2181"); err == nil {
				count.Add(1)
			}
		})
	}
	questions.Wait()
	return count.Load()
}

// startWriter creates znodes until the result is called, which checks that no acknowledged one is missing and that the
// session has lasted. It returns the longest time between two writes.
func (s *scene) startWriter() (verify func() (longestPause time.Duration)) {
	session, finish := s.znodes.SessionID(), s.znodes.StartWriter(s, 100*time.Millisecond)
	return func() (longestPause time.Duration) {
		s.Helper()
		acknowledged, lost := finish()
		require.Empty(s, lost, "of %d acknowledged writes", acknowledged)
		assert.Equal(s, session, s.znodes.SessionID())

		var times []int64
		for _, name := range s.znodes.List(s, "/written") {
			times = append(times, s.znodes.Stat(s, "/written/"+name).Ctime)
		}
		slices.Sort(times)
		for i := 1; i < len(times); i++ {
			longestPause = max(longestPause, time.Duration(times[i]-times[i-1])*time.Millisecond)
		}
		s.Logf("ZooKeeper kept all %d acknowledged writes, and the longest pause between two was %s", acknowledged, longestPause)
		return longestPause
	}
}
