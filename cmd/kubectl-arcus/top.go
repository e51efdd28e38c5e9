package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/arcus-operator/arcus-operator/pkg/agent"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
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
	figures map[string]agentapi.Figures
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
		figures, complete := observed.AskFigures(ctx, p.pods)
		if !complete && len(figures) == 0 && before == nil {
			return errors.New("no node gives figures: this needs the right to create pods/portforward")
		}
		after := &reading{time.Now(), observed.Pods, figures}
		if before != nil {
			if err := p.print(loadBetween(before, after)); err != nil || !watch {
				return err
			}
		}
		if err := agent.Pause(ctx, interval); err != nil {
			return ctx.Err()
		}
		before = after
	}
}

func loadBetween(before, after *reading) topReport {
	report, seconds := topReport{Time: after.at, Nodes: []nodeLoad{}}, after.at.Sub(before.at).Seconds()
	for _, pod := range after.pods {
		node := nodeLoad{Pod: pod.Name}
		was, wasRead := before.figures[string(pod.Object.UID)]
		if is, isRead := after.figures[string(pod.Object.UID)]; wasRead && isRead && is.Follows(was) {
			rate := func(was, is int64) float64 { return float64(max(0, is-was)) / seconds }
			node.Rates = &rates{
				Commands: rate(was.Commands, is.Commands), Hits: rate(was.Hits, is.Hits), Misses: rate(was.Misses, is.Misses),
				Evictions: rate(was.Evictions, is.Evictions), BytesRead: rate(was.BytesRead, is.BytesRead), BytesWritten: rate(was.BytesWritten, is.BytesWritten),
				Cores: (is.CPUSeconds - was.CPUSeconds) / seconds, Items: is.Items, Bytes: is.Bytes, MaxBytes: is.MaxBytes, Connections: is.Connections,
			}
		}
		report.Nodes = append(report.Nodes, node)
	}
	return report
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
}
