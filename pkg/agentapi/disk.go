package agentapi

import "fmt"

// DiskFaultKind is a way in which a volume fails.
type DiskFaultKind string

// The kinds of DiskFault.
const (
	DiskFull     DiskFaultKind = "Full"
	DiskReadOnly DiskFaultKind = "ReadOnly"
	DiskDenied   DiskFaultKind = "Denied"
	DiskFailing  DiskFaultKind = "Failing"
	// DiskDamaged means that the volume works, but ZooKeeper cannot load what is on it.
	DiskDamaged DiskFaultKind = "Damaged"
)

// DiskFault is why a volume cannot be used.
type DiskFault struct {
	Kind DiskFaultKind `json:"kind"`
	// Cause is the error at the root. It stays the same while the fault lasts.
	Cause string `json:"cause"`
}

// Explain completes "the volume ..." with the cause and the cure. How a volume gets more room depends on whose it is.
func (f DiskFault) Explain(makeRoom string) string {
	switch f.Kind {
	case DiskFull:
		return fmt.Sprintf("is full (%s): %s", f.Cause, makeRoom)
	case DiskReadOnly:
		return fmt.Sprintf("is read-only (%s): check its disk, and have it mounted for writing", f.Cause)
	case DiskDenied:
		return fmt.Sprintf("is closed to the pod's user (%s): correct its files' owner or mode, or set spec.pod.securityContext.fsGroup", f.Cause)
	case DiskDamaged:
		return fmt.Sprintf("holds damaged data (%s)", f.Cause)
	}
	return fmt.Sprintf("fails (%s): check its disk and its storage driver", f.Cause)
}
