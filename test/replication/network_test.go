//go:build integration

package replication

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

// A pod's agent listens in the first of these networks. If the cache is relayed, it advertises its twin address in the second.
const (
	boundNetwork = "127.2."
	relayNetwork = "127.3."
)

var podCount atomic.Int32

// pod is an address and a scratch folder.
type pod struct {
	boundIP, advertisedIP string
	zookeeper             string
	scratchDir            string

	// The links are nil unless the cache is relayed.
	frontLink, mirrorLink, zookeeperLink *rig.Link
	toZooKeeper, fromZooKeeper           rig.Valve
	reopenPorts                          func()
	// otherZooKeeper, unless it is nil, takes the place of those two valves for new sessions.
	otherZooKeeper atomic.Pointer[rig.Valve]
}

func newPod(c *cache) *pod {
	number := podCount.Add(1)
	host := fmt.Sprintf("%d.%d", number/250, number%250+1)
	p := &pod{boundIP: boundNetwork + host, advertisedIP: boundNetwork + host, zookeeper: c.ZooKeeper.Server, scratchDir: rig.ShortTempDir(c.t)}
	if !c.relayed {
		return p
	}
	p.advertisedIP = relayNetwork + host
	p.zookeeper = hostPort(p.advertisedIP, c.ports.zookeeper)
	p.zookeeperLink = rig.StartLink(c.t, p.zookeeper, c.ZooKeeper.Server, func(string) (forth, back *rig.Valve) {
		if other := p.otherZooKeeper.Load(); other != nil {
			return other, other
		}
		return &p.toZooKeeper, &p.fromZooKeeper
	})
	relay := func(port int) *rig.Link {
		return rig.StartLink(c.t, hostPort(p.advertisedIP, port), hostPort(p.boundIP, port), func(caller string) (forth, back *rig.Valve) {
			return c.valve(caller, p.boundIP), c.valve(p.boundIP, caller)
		})
	}
	p.frontLink, p.mirrorLink = relay(c.ports.front), relay(c.ports.mirror)
	p.closePorts()
	return p
}

// openPorts has the relays listen only while the container runs, so that a caller is refused as it would be without them.
func (p *pod) openPorts() (closePorts func()) {
	if p.mirrorLink == nil {
		return func() {}
	}
	p.reopenPorts()
	return p.closePorts
}

func (p *pod) closePorts() { p.reopenPorts = all(p.frontLink.Refuse(), p.mirrorLink.Refuse()) }

// withoutRelay returns the address at which a front really listens. The tests' clients reach it there through any partition.
func withoutRelay(address string) string {
	return strings.Replace(address, relayNetwork, boundNetwork, 1)
}

// valve returns the one for all that flows from one pod to another, whichever of them has called.
func (c *cache) valve(fromIP, toIP string) *rig.Valve {
	stored, _ := c.valves.LoadOrStore(fromIP+">"+toIP, new(rig.Valve))
	valve, _ := stored.(*rig.Valve)
	return valve
}

func (m *member) relayedPod() *pod {
	require.True(m.t, m.cache.relayed, "only a relayed cache can be partitioned")
	return m.pod.Load()
}

// StallTo holds up all that the member sends to another. The answers still arrive.
func (m *member) StallTo(other *member) (heal func()) {
	return m.cache.valve(m.relayedPod().boundIP, other.relayedPod().boundIP).Shut()
}

// PartFrom holds up both directions.
func (m *member) PartFrom(others ...*member) (heal func()) {
	var heals []func()
	for _, other := range others {
		heals = append(heals, m.StallTo(other), other.StallTo(m))
	}
	return all(heals...)
}

// PartFromZooKeeper holds up both directions.
func (m *member) PartFromZooKeeper() (heal func()) {
	return all(m.relayedPod().toZooKeeper.Shut(), m.DeafenToZooKeeper())
}

// DeafenToZooKeeper lets the member's writes take effect without its knowing.
func (m *member) DeafenToZooKeeper() (heal func()) { return m.relayedPod().fromZooKeeper.Shut() }

// LoseZooKeeperServer silences the member's session, and lets a new one through.
func (m *member) LoseZooKeeperServer() (heal func()) {
	if former := m.relayedPod().otherZooKeeper.Swap(&rig.Valve{}); former != nil {
		return former.Shut()
	}
	return m.PartFromZooKeeper()
}

// loseNodeWithZooKeeper takes the ZooKeeper server of the other members along with the master.
func loseNodeWithZooKeeper(master *member) (heal func()) {
	heals := []func(){master.Freeze()}
	for _, other := range master.group.Others(master) {
		heals = append(heals, other.LoseZooKeeperServer())
	}
	return all(heals...)
}

// CutOff parts the member from its group and from ZooKeeper. Clients still reach it.
func (m *member) CutOff() (heal func()) {
	return all(m.PartFrom(m.group.Others(m)...), m.PartFromZooKeeper())
}

// CutOff parts the group from the others and from ZooKeeper. Its members still reach each other.
func (g *group) CutOff() (heal func()) {
	var heals []func()
	for _, m := range g.Members {
		heals = append(heals, m.PartFrom(g.Strangers()...), m.PartFromZooKeeper())
	}
	return all(heals...)
}

// LoseNode ends the container unnoticed: its address stays silent for good. Only ReplacePod brings the member back.
func (m *member) LoseNode() {
	m.CutOff()
	m.Kill()
	m.relayedPod().openPorts()
}

// Reject resets and refuses the connections to the member's mirror port and its own to ZooKeeper, as a firewall may.
// To a member that calls it, it then looks dead.
func (m *member) Reject() (heal func()) {
	return all(m.relayedPod().mirrorLink.Reject(), m.relayedPod().zookeeperLink.Reject())
}

func all(steps ...func()) func() {
	return func() {
		for _, step := range steps {
			step()
		}
	}
}
