package agentapi

// MirrorKeyFileVariable names a file with the secret by which the members of one cache know each other. It is no argument,
// because an older agent would refuse that.
const MirrorKeyFileVariable = "ARCUS_AGENT_MIRROR_KEY_FILE"

// Replicator is what keeps the members of a group alike.
type Replicator string

// The replicators.
const (
	// ByAgent stands in front of an open-source server.
	ByAgent Replicator = "Agent"
	// ByServer is the Enterprise server.
	ByServer Replicator = "Server"
)

// OldestMirroredVersion is the oldest open-source server that an agent replicates.
const OldestMirroredVersion = "1.15.0"
