package rig

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// PeakMemory returns the largest resident size that a process has had, in MiB, or 0 if it has ended.
func PeakMemory(pid int) float64 {
	var kibibytes float64
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(figure, &kibibytes)
	return kibibytes / 1024
}

// Median returns the middle one of some measurements.
func Median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// Medians returns the median of each unit's measurements.
func Medians(samples map[string][]float64) map[string]float64 {
	figures := map[string]float64{}
	for unit, values := range samples {
		figures[unit] = Median(values)
	}
	return figures
}

// RequireRealServer keeps a benchmark from measuring the stand-in.
func RequireRealServer(b *testing.B) {
	if os.Getenv("ARCUS_HOME") == "" {
		b.Fatal("the stand-in's speed says nothing: set ARCUS_HOME")
	}
}

// Report gives a benchmark's figures by unit, in place of its own time.
func Report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}
