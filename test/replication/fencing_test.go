//go:build integration

package replication

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/internal/history"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// deposal is a master that has been cut off, and whose successor has changed an item of each type.
type deposal struct {
	*recorder
	former *member
	heal   func()
	// reads are what the former master has answered about those items afterwards.
	reads []history.Op
}

func depose(t *testing.T, l layout, cutOff func(*member) (heal func())) deposal {
	l.relayed = true
	c, g := startGroup(t, l)
	d, writer := deposal{recorder: newRecorder(t), former: g.Master()}, c.NewClient(rig.Patience)
	writeEachKind := func(action history.Action) {
		for number := range kinds {
			require.Equal(t, history.Done, d.Do(writer.Ask, history.Op{Key: keyOf("fenced", number), Action: action}).Outcome)
		}
	}
	writeEachKind(history.Begin)
	writeEachKind(history.Add)

	d.heal = cutOff(d.former)
	g.AwaitMasterOtherThan(d.former)
	writeEachKind(history.Add)
	d.reads = make([]history.Op, len(kinds))
	var readers sync.WaitGroup
	for number := range kinds {
		late := c.NewClient(rig.Patience).at(d.former.Address())
		readers.Go(func() { d.reads[number] = d.Do(late, history.Op{Key: keyOf("fenced", number), Action: history.Read}) })
	}
	readers.Wait()
	return d
}

func TestAMasterThatIsCutOffStopsAnswering(t *testing.T) { testFencing(t, (*member).CutOff) }

func TestAMasterThatOnlyLooksDeadStopsAnswering(t *testing.T) { testFencing(t, (*member).Reject) }

func testFencing(t *testing.T, cutOff func(*member) (heal func())) {
	forEachSize(t, func(t *testing.T, size int) {
		d := depose(t, layout{size: size}, cutOff)
		for _, read := range d.reads {
			assert.Equal(t, history.Unknown, read.Outcome, "%v", read)
		}
		assert.Zero(t, d.former.Metric(t, "arcus_replication_serving"))

		d.heal()
		d.former.cache.AwaitWhole()
		refilled := d.former.cache.NewClient(rig.Patience).at(d.former.Address())
		for _, read := range d.reads {
			assert.Equal(t, history.Done, d.Do(refilled, history.Op{Key: read.Key, Action: history.Read}).Outcome)
		}
		assertNone(t, history.Check(d.History()))
	})
}

func TestTheCheckerFindsOldValuesWhenAgentsIgnoreTheirLeases(t *testing.T) {
	t.Parallel()
	d := depose(t, layout{agent: unfencedAgent(t)}, (*member).CutOff)
	var breached []history.Op
	for _, breach := range history.Check(d.History()) {
		breached = append(breached, breach.Op)
	}
	assert.ElementsMatch(t, d.reads, breached)
}
