//go:build e2e

package soak

import (
	"cmp"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// result is what a round found.
type result struct {
	plan
	migration   bool
	wrong       int
	kept, floor float64
	recovery    time.Duration
}

func (s *soak) play(p plan) result {
	s.checker.Refill()
	course := course{
		migration: s.migration, updated: p.change == update, before: s.ringSessions(),
		troubled:     p.hits(cacheNodes) || p.hits(ensemble),
		memberCutOff: slices.ContainsFunc(p.strikes, func(s strike) bool { return s.target == ensemble && s.length > 0 }),
	}
	s.cache.Edit(func(c *arcusv1.ArcusMemcached) {
		if c.Spec.Replicas = &p.nodes; p.change == update {
			c.Spec.Configuration.Threads = 2 + (c.Spec.Configuration.Threads+1)%2
		}
	})
	course.struck = s.strikeAll(p.strikes)
	over := time.Now()

	wrong := s.report(s.auditOnceReady())
	s.awaitRecovery()
	outcome := result{plan: p, migration: s.migration, recovery: time.Since(over)}
	s.checker.AwaitWrites(200)
	findings, err := s.checker.TryAudit(rig.Patience)
	require.NoError(s, err)
	course.after = s.ringSessions()

	mustKeep := course.mustKeep()
	outcome.wrong, outcome.kept, outcome.floor = wrong+s.report(findings), findings.KeptShare(), findings.Share(mustKeep)
	lost := findings.Share(func(key string) bool { return mustKeep(key) && !findings.Kept[key] })
	assert.Zero(s, lost, "the share of keys that were lost although nothing happened to them, in %+v", course)
	return outcome
}

// strikeAll returns the addresses of the cache nodes that it struck, once every fault is over.
func (s *soak) strikeAll(strikes []strike) (struck []string) {
	type step struct {
		at time.Duration
		do func()
	}
	var steps []step
	// A round that fails must not leave the API server stopped.
	lifts := make([]func(), len(strikes))
	lift := func(i int) {
		if pending := lifts[i]; pending != nil {
			lifts[i] = nil
			pending()
		}
	}
	for i, next := range strikes {
		defer lift(i)
		steps = append(steps, step{next.at, func() {
			v := s.findVictim(next)
			if v.pod != nil {
				s.Logf("  %s: %s", next.name, v.pod.Name)
			}
			if next.target == cacheNodes {
				struck = append(struck, (&fleet.Pod{Object: v.pod}).CacheAddress())
			}
			lifts[i] = next.cause(s, v)
		}}, step{next.at + next.length, func() { lift(i) }})
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	started := time.Now()
	for _, next := range steps {
		time.Sleep(next.at - time.Since(started))
		next.do()
	}
	return struck
}

// ringSessions returns the session of each address in the ring.
func (s *soak) ringSessions() (sessions map[string]int64) {
	rig.Await(s, func(c *assert.CollectT) {
		sessions = map[string]int64{}
		for _, entry := range s.znodes.List(c, cacheList) {
			stat := s.znodes.Stat(c, cacheList+"/"+entry)
			require.NotNil(c, stat)
			sessions[registry.Entry(entry).Address()] = stat.EphemeralOwner
		}
	})
	return sessions
}

// report fails the test for each wrong value that it has not seen before, and counts those.
func (s *soak) report(findings traffic.Findings) (count int) {
	for _, wrong := range findings.Wrong {
		if !s.reported[wrong] {
			s.reported[wrong] = true
			if count++; count <= 5 {
				s.Error(wrong)
			}
		}
	}
	return count
}
