package commands

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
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
