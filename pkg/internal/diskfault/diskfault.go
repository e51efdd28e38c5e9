// Package diskfault tells the errors that a volume causes from all others.
package diskfault

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

var kinds = []struct {
	errno syscall.Errno
	kind  agentapi.DiskFaultKind
}{
	{syscall.ENOSPC, agentapi.DiskFull}, {syscall.EDQUOT, agentapi.DiskFull}, {syscall.EROFS, agentapi.DiskReadOnly},
	{syscall.EACCES, agentapi.DiskDenied}, {syscall.EPERM, agentapi.DiskDenied},
	{syscall.EIO, agentapi.DiskFailing}, {syscall.ESTALE, agentapi.DiskFailing},
}

// Of returns nil unless an operation on a file failed because of its volume.
func Of(err error) *agentapi.DiskFault {
	_, onFile := errors.AsType[*fs.PathError](err)
	_, onRename := errors.AsType[*os.LinkError](err)
	for _, known := range kinds {
		if (onFile || onRename) && errors.Is(err, known.errno) {
			return &agentapi.DiskFault{Kind: known.kind, Cause: known.errno.Error()}
		}
	}
	return nil
}

// InText finds the system's words for such an error in another program's message, or returns nil.
func InText(message string) *agentapi.DiskFault {
	for _, known := range kinds {
		if strings.Contains(strings.ToLower(message), known.errno.Error()) {
			return &agentapi.DiskFault{Kind: known.kind, Cause: known.errno.Error()}
		}
	}
	return nil
}
