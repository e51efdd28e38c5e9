package process

import (
	"syscall"
	"time"
)

// A server that gives up says why and is gone within this time. What it printed earlier has nothing to do with its end.
const lastWordsWindow = 3 * time.Second

const outOfMemory = "its container ran out of memory: raise spec.resources.limits.memory"

// death is what is known of how a process ended.
type death struct {
	// state is the exit status or the signal, in words.
	state string
	// signal is 0 if the process exited.
	signal    syscall.Signal
	lastWords string
	// killedFor is why this program sent SIGKILL, if it did.
	killedFor string
	// outOfMemory is true if the cgroup counted an OOM kill while the process ran.
	outOfMemory bool
}

// epitaph quotes only a process that chose to end. Any other did not see it coming.
func (d death) epitaph() string {
	switch killed := d.signal == syscall.SIGKILL; {
	case killed && d.killedFor != "" && d.outOfMemory:
		// A container at its limit stalls, so the agent and the kernel can strike at the same moment.
		return d.state + " by its agent, because " + d.killedFor + "; before that, " + outOfMemory
	case killed && d.killedFor != "":
		return d.state + " by its agent, because " + d.killedFor
	case killed && d.outOfMemory:
		return d.state + ", because " + outOfMemory
	case killed:
		return d.state + " from outside, with no sign that its container ran out of memory: look at the system log of its Kubernetes node"
	case d.lastWords != "" && (d.signal == 0 || d.signal == syscall.SIGABRT):
		return d.state + " after printing: " + d.lastWords
	}
	return d.state
}
