//go:build e2e

package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// table sums up the rounds of each sort. The shares are means.
func table(results []result) string {
	sorts := map[string][]result{}
	for _, r := range results {
		name := fmt.Sprintf("%s\t%s\t%s", onOrOff(r.migration), r.change, r.worstHit())
		sorts[name] = append(sorts[name], r)
	}
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "migration\tchange\tworst hit\trounds\tfaults\twrong values\tkept\tfloor\tmedian recovery\tlongest")
	for _, name := range slices.Sorted(maps.Keys(sorts)) {
		var strikes, wrong int
		var kept, floor float64
		var times []time.Duration
		for _, r := range sorts[name] {
			strikes, wrong, kept, floor, times = strikes+len(r.strikes), wrong+r.wrong, kept+r.kept, floor+r.floor, append(times, r.recovery)
		}
		slices.Sort(times)
		rounds := len(times)
		fmt.Fprintf(out, "%s\t%d\t%d\t%d\t%.1f%%\t%.1f%%\t%.1f s\t%.1f s\n", name, rounds, strikes, wrong,
			100*kept/float64(rounds), 100*floor/float64(rounds), times[rounds/2].Seconds(), times[rounds-1].Seconds())
	}
	_ = out.Flush()
	return text.String()
}

func onOrOff(on bool) string { return map[bool]string{true: "on", false: "off"}[on] }
