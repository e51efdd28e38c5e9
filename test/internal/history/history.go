// Package history checks what clients have seen against the promise of a replicated cache: a read returns a miss, or a value no
// older than the last write that was acknowledged before the read began. A write that was not acknowledged may happen at any
// later time or never, and may be seen and then vanish. So a history need not be linearizable.
//
// Each write that stores something has a token of its own. An item of any type is then the token of the write that began it,
// and the tokens that were added since.
package history

import (
	"fmt"
	"time"
)

// Token tells what one write has stored from all else.
type Token uint32

// Action is what a request does to its key.
type Action string

// The actions.
const (
	// Begin stores a value, or creates a collection.
	Begin Action = "begin"
	// Add appends to a value, or inserts an element.
	Add Action = "add"
	// Remove deletes the element that an Add has inserted.
	Remove Action = "remove"
	// Delete deletes the key.
	Delete Action = "delete"
	// Read returns all of the item.
	Read Action = "read"
)

// Outcome is what the client has learnt.
type Outcome string

// The outcomes.
const (
	// Done is an acknowledged write, or a hit.
	Done Outcome = "done"
	// Missing is the answer that there is no such key. From a write it counts as an acknowledged Delete, since the
	// application goes on in that belief.
	Missing Outcome = "missing"
	// Refused is a request that has certainly changed nothing.
	Refused Outcome = "refused"
	// Unknown is a request that got no answer, or an error.
	Unknown Outcome = "unknown"
)

// Item is what a hit has returned.
type Item struct {
	// Begun is 0 for an empty collection, whose reply does not tell.
	Begun Token
	Added []Token
}

// Op is one request.
type Op struct {
	Key    string
	Action Action
	// Token is what a Begin or an Add stores, or what a Remove deletes.
	Token   Token
	Outcome Outcome
	Item    Item
	// Start and End count from one moment for all clients.
	Start, End time.Duration
	// Node only helps to explain a breach.
	Node string
}

func (o Op) String() string {
	var what any = o.Token
	if o.Action == Read {
		what = o.Item
	}
	return fmt.Sprintf("%s %s %v at %s from %v to %v: %s", o.Action, o.Key, what, o.Node, o.Start, o.End, o.Outcome)
}

// mayHaveHappened is true for a write that can have left its mark.
func (o Op) mayHaveHappened() bool { return o.Outcome == Done || o.Outcome == Unknown }

// clears is true for an acknowledged write after which nothing earlier is left.
func (o Op) clears() bool {
	return o.Action != Read && o.Outcome == Missing || o.Outcome == Done && (o.Action == Begin || o.Action == Delete)
}

// Breach is an answer that must not have been given.
type Breach struct {
	Op  Op
	Why string
}

func (b Breach) String() string { return fmt.Sprintf("%v\n\t%s", b.Op, b.Why) }
