package agentapi

// Migration asks the agents of a service to hand keys over. It is stored in ZooKeeper, where even the agent of a
// terminating pod sees it change.
type Migration struct {
	// BytesPerSecond limits copying, unless it is 0.
	BytesPerSecond int64 `json:"bytesPerSecond,omitempty"`
	// TimeLimitSeconds is how long a hand-over may take to reach its switch.
	TimeLimitSeconds int32 `json:"timeLimitSeconds"`
}

// Direction says how a hand-over changes the ring.
type Direction string

// The directions of a hand-over.
const (
	Join  Direction = "Join"
	Leave Direction = "Leave"
)

// Step is a part of a hand-over.
type Step string

// The steps of a hand-over, in order. Purging follows one that failed.
const (
	Waiting    Step = "Waiting"
	Copying    Step = "Copying"
	CatchingUp Step = "CatchingUp"
	Switching  Step = "Switching"
	Verifying  Step = "Verifying"
	Rechecking Step = "Rechecking"
	Scrubbing  Step = "Scrubbing"
	Purging    Step = "Purging"
)

// Handover describes one hand-over: in its agent's status, as its record in ZooKeeper, and as its outcome there.
type Handover struct {
	// ID is that of the lock under which the record was last written.
	ID        string    `json:"id"`
	Direction Direction `json:"direction"`
	// Host and Node, an ip:port, name the node that joins or leaves. Peers are the rest of the ring. The keys that
	// move are those that Node owns in the ring of them all.
	Host  string   `json:"host"`
	Node  string   `json:"node"`
	Peers []string `json:"peers,omitempty"`
	// FromGroups and ToGroups are 0 unless this is a move between the groups of a replicated cache. Its outcome names no node.
	FromGroups int32 `json:"fromGroups,omitempty"`
	ToGroups   int32 `json:"toGroups,omitempty"`
	Step       Step  `json:"step"`
	// Exposed is true once giving up would leave old values where clients can come to read them.
	Exposed bool `json:"exposed,omitempty"`
	Progress
	// WindowMillis is the time from the switch to the end of verification.
	WindowMillis int64 `json:"windowMillis,omitempty"`
	// Failure is why it was given up. In the status of a group's member, it is why the step is being tried again.
	Failure string `json:"failure,omitempty"`
}

// Progress is the work that has been done.
type Progress struct {
	// Percent is how much of the copying is.
	Percent int32 `json:"percent,omitempty"`
	// Moved counts the copies written, Invalidated those deleted again, and Skipped the items that got none.
	Moved       Tally `json:"moved,omitzero"`
	Skipped     Tally `json:"skipped,omitzero"`
	Invalidated Tally `json:"invalidated,omitzero"`
	// Purged lists the nodes that hold none of the moving keys any more.
	Purged []string `json:"purged,omitempty"`
}

// Tally counts items, and the bytes of their keys and of as much of their data as was read.
type Tally struct {
	Keys  int64 `json:"keys"`
	Bytes int64 `json:"bytes"`
}

// Count adds one item.
func (t *Tally) Count(bytes int64) {
	t.Keys++
	t.Bytes += bytes
}
