package wire

import "strings"

const badFormat = "CLIENT_ERROR bad command line format"

// Dialect holds the refusals in which versions of the server differ.
type Dialect struct {
	empty, unknown, unknownAndLong, wrongCount, unknownSubcommand, gatAlone string
}

// Questions are lines that every server refuses with one line, from which NewDialect learns its words.
func Questions() []string {
	return []string{"  ", "nonsense", "nonsense" + strings.Repeat(" word", maxWords), "set", "lop nonsense key 0", "gat"}
}

// NewDialect takes the answers to Questions, without line breaks.
func NewDialect(answers []string) Dialect {
	return Dialect{answers[0], answers[1], answers[2], answers[3], answers[4], answers[5]}
}

// countsFirst is true before 1.16, where a command with the wrong number of words is an unknown one.
func (d *Dialect) countsFirst() bool { return d.wrongCount == d.unknown }

func (d *Dialect) refuseUnknown(words int) string {
	switch {
	case words == 0:
		return d.empty
	case words >= maxWords:
		return d.unknownAndLong
	}
	return d.unknown
}

func (d *Dialect) refuseCount(verb Verb, words int) string {
	switch {
	case d.countsFirst() || verb == Replication:
		return d.refuseUnknown(words)
	case verb == Gat || verb == Gats:
		return d.gatAlone
	}
	return d.wrongCount
}
