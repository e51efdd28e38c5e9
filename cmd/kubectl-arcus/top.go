package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

type topReport struct {
	Time  time.Time  `json:"time"`
	Nodes []nodeLoad `json:"nodes"`
}

type nodeLoad struct {
	Pod string `json:"pod"`
	// Rates is nil if the server did not give two readings.
	Rates *rates `json:"rates,omitempty"`
	// Error is why a Ready pod gave no reading.
	Error string `json:"error,omitempty"`
}

type rates struct {
	Commands     float64 `json:"commandsPerSecond"`
	Hits         float64 `json:"hitsPerSecond"`
	Misses       float64 `json:"missesPerSecond"`
	Evictions    float64 `json:"evictionsPerSecond"`
	BytesRead    float64 `json:"bytesReadPerSecond"`
	BytesWritten float64 `json:"bytesWrittenPerSecond"`
	Cores        float64 `json:"cores"`
	Items        int64   `json:"items"`
	Bytes        int64   `json:"bytes"`
	MaxBytes     int64   `json:"maxBytes"`
	Connections  int64   `json:"connections"`
}

type reading struct {
	at      time.Time
	pods    []*fleet.Pod
	answers map[string]fleet.Answer
}

func (p *plugin) topCommand() *cobra.Command {
	var interval time.Duration
	var watch bool
	command := &cobra.Command{
		Use:   "top [NAME]",
		Short: "Show the live rates of a cache's nodes",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if interval <= 0 {
				return errors.New("--interval must be a positive duration such as 2s")
			}
			cache, err := p.findCache(command.Context(), args)
			if err != nil {
				return err
			}
			return p.top(command.Context(), resources.MemcachedWorkload(cache), interval, watch)
		},
	}
	command.Flags().DurationVar(&interval, "interval", 2*time.Second, "The time over which rates are taken.")
	command.Flags().BoolVarP(&watch, "watch", "w", false, "Go on until interrupted.")
	return command
}

func (p *plugin) top(ctx context.Context, workload resources.Workload, interval time.Duration, watch bool) error {
	for before := (*reading)(nil); ; {
		observed, err := fleet.Read(ctx, p.client, workload)
		if err != nil {
			return err
		}
		answers := observed.AskFigures(ctx, p.pods)
		after := &reading{time.Now(), observed.Pods, answers}
		if err := after.failure(); err != nil && before == nil {
			return fmt.Errorf("no node gives figures: %w", err)
		}
		if before != nil {
			if err := p.print(loadBetween(before, after)); err != nil || !watch {
				return err
			}
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return ctx.Err()
		}
		before = after
	}
}

// failure returns an error if agents were asked and none answered.
func (r *reading) failure() (err error) {
	for _, answer := range r.answers {
		if err = answer.Err; err == nil {
			break
		}
	}
	return err
}

func loadBetween(before, after *reading) topReport {
	report := topReport{Time: after.at, Nodes: []nodeLoad{}}
	for _, pod := range after.pods {
		node := nodeLoad{Pod: pod.Name}
		was, wasAsked := before.answers[string(pod.Object.UID)]
		is, isAsked := after.answers[string(pod.Object.UID)]
		if err := cmp.Or(is.Err, was.Err); err != nil {
			node.Error = err.Error()
		} else if wasAsked && isAsked && is.Follows(was.Figures) {
			node.Rates = ratesBetween(was, is)
		}
		report.Nodes = append(report.Nodes, node)
	}
	return report
}

// ratesBetween goes by the node's own times, since a slow node holds up the whole reading.
func ratesBetween(was, is fleet.Answer) *rates {
	seconds := is.At.Sub(was.At).Seconds()
	rate := func(was, is int64) float64 { return float64(max(0, is-was)) / seconds }
	return &rates{
		Commands: rate(was.Commands, is.Commands), Hits: rate(was.Hits, is.Hits), Misses: rate(was.Misses, is.Misses),
		Evictions: rate(was.Evictions, is.Evictions), BytesRead: rate(was.BytesRead, is.BytesRead), BytesWritten: rate(was.BytesWritten, is.BytesWritten),
		Cores: (is.CPUSeconds - was.CPUSeconds) / seconds, Items: is.Items, Bytes: is.Bytes, MaxBytes: is.MaxBytes, Connections: is.Connections,
	}
}

func (r topReport) printText(out io.Writer) {
	printRow(out, "POD", "COMMANDS/S", "HITS", "EVICTIONS/S", "IN(KB/S)", "OUT(KB/S)", "CPU", "MEMORY", "ITEMS", "CONNECTIONS")
	whole := func(value float64) string { return fmt.Sprintf("%.0f", value) }
	for _, node := range r.Nodes {
		n := node.Rates
		if n == nil {
			printRow(out, append([]string{node.Pod}, make([]string, 9)...)...)
			continue
		}
		var hits string
		if gets := n.Hits + n.Misses; gets > 0 {
			hits = percent(n.Hits / gets)
		}
		printRow(out, node.Pod, whole(n.Commands), hits, whole(n.Evictions), whole(n.BytesRead/1024), whole(n.BytesWritten/1024),
			whole(1000*n.Cores)+"m", percent(float64(n.Bytes)/float64(n.MaxBytes)), fmt.Sprint(n.Items), fmt.Sprint(n.Connections))
	}
	for _, node := range r.Nodes {
		if node.Error != "" {
			printRow(out, node.Pod+" gave no figures: "+node.Error)
		}
	}
}
