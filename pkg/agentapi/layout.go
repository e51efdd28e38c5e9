package agentapi

// Layout is what the operator asks of a cache whose agents replicate. It is stored in ZooKeeper.
type Layout struct {
	// Groups is how many are to own keys, from g0 on. With 0 the cache is being stopped, and nothing moves.
	Groups        int32 `json:"groups"`
	NodesPerGroup int32 `json:"nodesPerGroup"`
	// Migration is nil unless keys are to be copied when they change groups.
	Migration *Migration `json:"migration,omitempty"`
}

// Ownership says which groups own the keys, and how far a move to another number of groups has got. The masters keep it in
// ZooKeeper, and change it only by writes that are conditional on its version.
type Ownership struct {
	// Epoch rises when a move begins, and when it ends.
	Epoch int64 `json:"epoch"`
	// From and To count groups. They differ during a move.
	From int32 `json:"from"`
	To   int32 `json:"to"`
	// Migration is the Layout's from when the move began.
	Migration *Migration `json:"migration,omitempty"`
	// Ready has a receipt from each group that gets keys, once it can take over.
	Ready []Receipt `json:"ready,omitempty"`
	// Switching is true once all of those have been ready. The move can then no longer be given up.
	Switching bool `json:"switching,omitempty"`
	// Released lists the groups that will never again serve the keys that they give.
	Released []int32 `json:"released,omitempty"`
}

// IsMoving reports whether a move is under way.
func (o Ownership) IsMoving() bool { return o.From != o.To }

// Receipt says what a group has been given.
type Receipt struct {
	Group int32 `json:"group"`
	Moved Tally `json:"moved,omitzero"`
	// Lacking counts the groups whose keys it has not got in full, though they were to be copied.
	Lacking int32 `json:"lacking,omitempty"`
}
