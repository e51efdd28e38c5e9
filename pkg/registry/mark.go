package registry

import (
	"encoding/json"
	"fmt"
)

const manager = "arcus-operator"

// mark is the data of every znode that the operator owns. It is a stored format: fields are only added.
type mark struct {
	ManagedBy string `json:"managedBy"`
	Owner     string `json:"owner"`
	// Nodes, on a claim, lists the mappings that may exist, so that nobody has to search for them.
	Nodes []string `json:"nodes,omitempty"`
	// EvictedSession, on a mapping, tells a server that outlived its pod not to come back.
	EvictedSession int64 `json:"evictedSession,omitempty,string"`
}

// parseMark returns the zero mark for data that somebody else wrote.
func parseMark(data []byte) mark {
	var m mark
	if json.Unmarshal(data, &m) != nil || m.ManagedBy != manager {
		return mark{}
	}
	return m
}

func (m mark) encode() []byte {
	m.ManagedBy = manager
	data, _ := json.Marshal(m) // Strings and numbers always encode.
	return data
}

// ConflictError says that a znode that is needed belongs to somebody else.
type ConflictError struct {
	Path string
	// Owner is empty if no operator made the znode.
	Owner string
}

func (e *ConflictError) Error() string {
	if e.Owner == "" {
		return fmt.Sprintf("znode %s was not made by this operator", e.Path)
	}
	return fmt.Sprintf("znode %s belongs to %s", e.Path, e.Owner)
}
