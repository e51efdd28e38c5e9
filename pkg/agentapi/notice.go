package agentapi

// Notice tells the operator that a cache node has lost all of its keys. It waits in ZooKeeper until it is taken.
type Notice struct {
	// Host is the node's host name.
	Host  string `json:"host"`
	Cause string `json:"cause"`
}
