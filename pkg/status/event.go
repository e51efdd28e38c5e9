package status

import (
	"fmt"
	"hash/crc32"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
)

// Record records an Event about a resource.
func Record(recorder events.EventRecorder, subject runtime.Object, eventType string, cause *Cause) {
	// The recorder merges Events that differ only in their notes, and keeps the first note.
	action := fmt.Sprintf("Reconcile-%08x", crc32.ChecksumIEEE([]byte(cause.Message)))
	recorder.Eventf(subject, nil, eventType, cause.Reason, action, "%s", cause.Message)
}
