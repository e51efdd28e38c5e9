//go:build integration && (javaclient || cclient)

package replication

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// application is one of the programs in testdata. Its threads send rounds of requests through a real client, and check the answers.
type application struct {
	t   *testing.T
	ask func(words ...string) string
}

// tally is what an application has counted since it started.
type tally struct {
	// rounds is the fewest that any thread has finished without a failed request.
	rounds int
	failed int
	// cancelled counts, apart from those, the rounds that the Java client has ended itself because a group left the ring.
	cancelled int
	// wrong counts old values, misses, and increments that were lost or doubled.
	wrong int
	// text ends with the last failure and the last wrong answer.
	text string
}

func startApplication(t *testing.T, c *cache, command ...string) application {
	binding := map[string][]byte{"ARCUS_ADDRESS": []byte(c.ZooKeeper.Server), "ARCUS_SERVICE_CODE": []byte(c.code)}
	a := application{t, traffic.Drive(t, binding, command...)}
	a.awaitRounds()
	return a
}

func (a application) tally(t require.TestingT) (counted tally) {
	counted.text = a.ask("tally")
	_, err := fmt.Sscanf(counted.text, "rounds %d failed %d cancelled %d wrong %d", &counted.rounds, &counted.failed, &counted.cancelled, &counted.wrong)
	require.NoError(t, err, counted.text)
	return counted
}

// awaitRounds waits until each thread has worked well for a while.
func (a application) awaitRounds() (counted tally) {
	a.t.Helper()
	until := a.tally(a.t).rounds + 20
	rig.Await(a.t, func(t *assert.CollectT) {
		counted = a.tally(t)
		assert.GreaterOrEqual(t, counted.rounds, until, counted.text)
	})
	return counted
}

// through does something to each group, so many times, and lets the application work in between.
func (a application) through(c *cache, times int, disturb func(*group)) (counted tally) {
	for range times {
		for _, g := range c.Groups {
			disturb(g)
			counted = a.awaitRounds()
		}
	}
	a.t.Log(counted.text)
	return counted
}

// throughMoves takes the cache on the tour, and lets the application work in between.
func (a application) throughMoves(c *cache) (counted tally) {
	for _, groups := range tour {
		c.BeginSlowMove(groups, time.Second)
		c.AwaitSettled()
		c.RemoveSpareGroups()
		counted = a.awaitRounds()
		a.t.Logf("at %d groups: %s", groups, counted.text)
	}
	return counted
}

func failOverBy(strike func(*member) (heal func())) func(*group) {
	return func(g *group) {
		master := g.Master()
		heal := strike(master)
		g.AwaitMasterOtherThan(master)
		heal()
		g.cache.AwaitWhole()
	}
}
