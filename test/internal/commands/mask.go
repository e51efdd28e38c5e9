package commands

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// The first line of a reply to "bop pwg" has as many numbers, and a position in place of the key.
	withCAS      = regexp.MustCompile(`^(VALUE [^ ]+ \d+ \d+) \d+\r\n`)
	withPosition = regexp.MustCompile(`^VALUE \d{1,5} `)
	lifetimeLeft = regexp.MustCompile(`^ATTR expiretime=[1-9]`)
)

// Mask hides what two servers may answer differently: CAS values, the seconds left of a lifetime, and the order of
// the trimmed keys of "bop smget".
func Mask(replies []byte) []byte {
	lines := slices.Collect(bytes.Lines(replies))
	for i, line := range lines {
		switch {
		case bytes.HasPrefix(line, []byte("VALUE ")) && !withPosition.Match(line):
			lines[i] = withCAS.ReplaceAll(line, []byte("$1 CAS\r\n"))
		case bytes.HasPrefix(line, []byte("ATTR ")) && lifetimeLeft.Match(line):
			lines[i] = []byte("ATTR expiretime=LATER\r\n")
		case bytes.HasPrefix(line, []byte("TRIMMED_KEYS ")):
			var count int
			_, _ = fmt.Sscanf(string(line), "TRIMMED_KEYS %d", &count)
			slices.SortFunc(lines[i+1:min(i+1+max(count, 0), len(lines))], bytes.Compare)
		}
	}
	return bytes.Join(lines, nil)
}

// splitErrors are pairs of errors between which a request that is split may change.
var splitErrors = strings.NewReplacer(
	// The trees of a "bop smget" give cause for several, and the reply depends on which server has which tree.
	"BKEY_MISMATCH\r\n", "TYPE_MISMATCH\r\n", "OUT_OF_RANGE\r\n", "TYPE_MISMATCH\r\n",
	// A server that lacks "gat" refuses a long list of keys in other words than its short parts.
	"ERROR too many arguments\r\n", "ERROR no matching command\r\n",
)

// MaskSplit is Mask for keys that are spread over several servers.
func MaskSplit(replies []byte) []byte { return []byte(splitErrors.Replace(string(Mask(replies)))) }

// Difference shows where two masked replies part, or is empty if they are equal.
func Difference(want, got []byte) string {
	if bytes.Equal(want, got) {
		return ""
	}
	at := 0
	for at < min(len(want), len(got)) && want[at] == got[at] {
		at++
	}
	const shown = 200
	return fmt.Sprintf("at byte %d, after %q\nwant %q\n got %q", at, want[max(0, at-shown):at], want[at:min(at+shown, len(want))], got[at:min(at+shown, len(got))])
}
