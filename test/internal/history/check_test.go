package history

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func op(action Action, token Token, outcome Outcome) Op {
	return Op{Key: "key", Action: action, Token: token, Outcome: outcome}
}

func done(action Action, token Token) Op { return op(action, token, Done) }

func hit(begun Token, added ...Token) Op {
	return Op{Key: "key", Action: Read, Outcome: Done, Item: Item{begun, added}}
}

var miss = op(Read, 0, Missing)

// lasting makes a request overlap so many of those after it.
func lasting(others time.Duration, o Op) Op {
	o.End = 10 * others
	return o
}

// inTurn starts each request after the one before it has ended, unless that is lasting.
func inTurn(ops []Op) []Op {
	for i := range ops {
		ops[i].Start = 10 * time.Duration(i)
		ops[i].End += ops[i].Start + 5
	}
	return ops
}

type scenario struct {
	// why is part of the reason for which the last request is a breach, or "" if there is none.
	why string
	ops []Op
}

func play(t *testing.T, check func([]Op) []Breach, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			breaches := check(inTurn(s.ops))
			if s.why == "" {
				require.Empty(t, breaches)
				return
			}
			require.Len(t, breaches, 1)
			assert.Equal(t, s.ops[len(s.ops)-1], breaches[0].Op)
			assert.Contains(t, breaches[0].String(), s.why)
		})
	}
}

func TestWhatThePromiseAllows(t *testing.T) {
	play(t, Check, map[string]scenario{
		"the last value":                   {ops: []Op{done(Begin, 1), done(Begin, 2), done(Add, 3), hit(2, 3)}},
		"a miss, and then the value":       {ops: []Op{done(Begin, 1), miss, hit(1)}},
		"either value during a write":      {ops: []Op{done(Begin, 1), lasting(3, done(Begin, 2)), hit(1), hit(2), hit(1)}},
		"a slow read":                      {ops: []Op{done(Begin, 1), lasting(2, hit(1)), done(Begin, 2), done(Delete, 0)}},
		"either of two overlapping writes": {ops: []Op{lasting(1, done(Begin, 1)), done(Begin, 2), hit(1)}},
		"a value that vanishes":            {ops: []Op{done(Begin, 1), op(Begin, 2, Unknown), hit(2), hit(1)}},
		"an element that vanishes":         {ops: []Op{done(Begin, 1), op(Add, 2, Unknown), hit(1, 2), done(Add, 3), hit(1, 3)}},
		"a write that arrives late":        {ops: []Op{op(Begin, 1, Unknown), done(Begin, 2), hit(2), hit(1)}},
		"a delete that may have failed":    {ops: []Op{done(Begin, 1), op(Delete, 0, Unknown), miss, hit(1)}},
		"a removal that may have failed":   {ops: []Op{done(Begin, 1), done(Add, 2), op(Remove, 2, Unknown), hit(0), hit(1, 2)}},
		"a refused write":                  {ops: []Op{done(Begin, 1), op(Begin, 2, Refused), op(Delete, 0, Refused), hit(1)}},
		"a collection that begins again":   {ops: []Op{done(Begin, 1), done(Add, 2), done(Delete, 0), done(Begin, 3), hit(0)}},
		"a write to another key":           {ops: []Op{done(Begin, 1), {Key: "other", Action: Delete, Outcome: Done}, hit(1)}},
	})
}

func TestWhatThePromiseForbids(t *testing.T) {
	play(t, Check, map[string]scenario{
		"an overwritten value":            {"after begin key 2", []Op{done(Begin, 1), done(Begin, 2), hit(1)}},
		"a deleted value":                 {"after delete", []Op{done(Begin, 1), done(Delete, 0), hit(1)}},
		"a key that a write has missed":   {"after add key 2", []Op{done(Begin, 1), op(Add, 2, Missing), hit(1)}},
		"a key that a delete has missed":  {"after delete", []Op{done(Begin, 1), op(Delete, 0, Missing), hit(1)}},
		"a lost element":                  {"lacks add key 2", []Op{done(Begin, 1), done(Add, 2), done(Add, 3), hit(1, 3)}},
		"the wrong element removed":       {"lacks add key 2", []Op{done(Begin, 1), done(Add, 2), done(Add, 3), done(Remove, 3), hit(0)}},
		"a removed element":               {"after remove key 2", []Op{done(Begin, 1), done(Add, 2), done(Remove, 2), hit(1, 2)}},
		"a doubled element":               {"twice", []Op{done(Begin, 1), op(Add, 2, Unknown), hit(1, 2, 2)}},
		"an element of an earlier item":   {"earlier item", []Op{done(Begin, 1), done(Add, 2), op(Begin, 3, Unknown), hit(3, 2)}},
		"a deleted empty collection":      {"after delete", []Op{done(Begin, 1), done(Delete, 0), hit(0)}},
		"a collection from nowhere":       {"no collection", []Op{op(Begin, 1, Refused), hit(0)}},
		"a value from nowhere":            {"nobody has stored 9", []Op{done(Begin, 1), hit(9)}},
		"an append without its value":     {"nobody has stored 2", []Op{done(Begin, 1), done(Add, 2), hit(2)}},
		"a refused write that was run":    {"not run", []Op{done(Begin, 1), op(Begin, 2, Refused), hit(2)}},
		"a seen value that is overridden": {"after begin key 2", []Op{op(Begin, 1, Unknown), hit(1), done(Begin, 2), hit(1)}},
	})
}

func TestLosses(t *testing.T) {
	play(t, Losses, map[string]scenario{
		"never stored":             {"", []Op{op(Begin, 1, Unknown), hit(1), miss}},
		"being stored":             {"", []Op{lasting(1, done(Begin, 1)), miss}},
		"deleted":                  {"", []Op{done(Begin, 1), done(Delete, 0), miss, op(Add, 2, Missing)}},
		"deleted late":             {"", []Op{op(Delete, 0, Unknown), done(Begin, 1), miss}},
		"lost to a read":           {"lost after begin key 2", []Op{done(Begin, 1), done(Delete, 0), done(Begin, 2), miss}},
		"lost to a write":          {"lost after add key 2", []Op{done(Begin, 1), done(Add, 2), op(Add, 3, Missing)}},
		"lost to a refused delete": {"lost after begin key 1", []Op{done(Begin, 1), op(Delete, 0, Refused), miss}},
	})
}

// simulate returns overlapping requests to one server, whose reads return the item as it was so many requests before.
func simulate(seed uint64, staleness int) (ops []Op) {
	random, states := rand.New(rand.NewPCG(seed, 0)), make([]Item, staleness+1)
	for i := range 500 {
		now, item := 10*time.Duration(i), states[len(states)-1]
		o := op([]Action{Begin, Add, Add, Add, Remove, Delete, Read, Read, Read}[random.IntN(9)], Token(i+1), Done)
		o.Start, o.End = now-time.Duration(random.IntN(30)), now+time.Duration(random.IntN(30))
		switch {
		case o.Action == Read:
			if o.Item = states[len(states)-1-staleness]; o.Item.Begun == 0 {
				o.Outcome = Missing
			}
		case o.Action == Begin:
			item = Item{Begun: o.Token}
		case item.Begun == 0:
			o.Outcome = Missing
		case o.Action == Delete:
			item = Item{}
		case o.Action == Add:
			item.Added = append(slices.Clone(item.Added), o.Token)
		case len(item.Added) > 0:
			o.Token, item.Added = item.Added[0], item.Added[1:]
		}
		if o.Action != Read && random.IntN(20) == 0 {
			o.Outcome, o.End = Unknown, o.Start
		}
		ops, states = append(ops, o), append(states, item)
	}
	return ops
}

func TestACorrectServerPassesAndOneThatLagsDoesNot(t *testing.T) {
	for seed := range uint64(100) {
		require.Empty(t, Check(simulate(seed, 0)), "seed %d", seed)
		require.Empty(t, Losses(simulate(seed, 0)), "seed %d", seed)
		require.NotEmpty(t, Check(simulate(seed, 8)), "seed %d", seed)
	}
}
