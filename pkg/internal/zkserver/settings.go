// Package zkserver knows which of a ZooKeeper server's settings win over which. The operator and the agent both go by it.
package zkserver

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// FixedProperties come last in zoo.cfg, so that nothing overrides them.
var FixedProperties = []string{
	"reconfigEnabled=true",
	"standaloneEnabled=false",
	// A member that has lost its disk would otherwise vote, and could help elect a leader that lacks data.
	"db.autocreate=false",
	"skipACL=no",
	// It would show the super user's digest to anybody.
	"admin.enableServer=false",
	"4lw.commands.whitelist=conf,mntr,ruok,srvr",
}

// IsJVMProperty reports whether a key does nothing in zoo.cfg, because the server looks for it without the prefix "zookeeper.".
func IsJVMProperty(key string) bool { return key == "jute.maxbuffer" }

// Options are those that a user gives the JVM, in the order in which it reads them.
type Options []string

// ReadOptions finds them in an environment.
func ReadOptions(getenv func(string) string) (options Options) {
	for _, variable := range []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JVMFLAGS", "_JAVA_OPTIONS"} {
		options = append(options, strings.Fields(getenv(variable))...)
	}
	return options
}

var memorySize = regexp.MustCompile(`^(\d+(?:\.\d*)?)([kKmMgGtT]?)$`)

// last returns the number in the last option with one of the prefixes, or 0. The JVM itself refuses one that is no number.
func (o Options) last(prefixes ...string) (number float64) {
	for _, option := range o {
		for _, prefix := range prefixes {
			value, found := strings.CutPrefix(option, prefix)
			if match := memorySize.FindStringSubmatch(value); found && match != nil {
				number, _ = strconv.ParseFloat(match[1], 64)
				number *= map[string]float64{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}[strings.ToLower(match[2])]
			}
		}
	}
	return number
}

// HeapMebibytes returns the heap that the options would give a JVM under a memory limit, or 0 if they say nothing of it.
// They have to be spelled out as a size, because zkServer.sh always passes -Xmx, which overrides most of them.
func (o Options) HeapMebibytes(limitBytes int64) int64 {
	heap, memory, percent := o.last("-Xmx", "-XX:MaxHeapSize="), o.last("-XX:MaxRAM="), o.last("-XX:MaxRAMPercentage=")
	if fraction := o.last("-XX:MaxRAMFraction="); percent == 0 && fraction > 0 {
		percent = 100 / fraction
	}
	const defaultPercent = 25
	switch {
	case heap > 0:
	case memory == 0:
		heap = float64(limitBytes) * percent / 100
	case percent == 0:
		heap = memory * defaultPercent / 100
	default:
		heap = memory * percent / 100
	}
	if math.IsNaN(heap) {
		return 0
	}
	return int64(min(math.Ceil(heap/(1<<20)), math.MaxInt32))
}

// Properties returns the keys of zoo.cfg that the options set too. The server lets zoo.cfg win.
func (o Options) Properties() (keys []string) {
	for _, option := range o {
		if property, found := strings.CutPrefix(option, "-Dzookeeper."); found {
			key, _, _ := strings.Cut(property, "=")
			keys = append(keys, key)
		}
	}
	return keys
}
