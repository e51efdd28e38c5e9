//go:build unfenced

package group

// Tests build an agent that ignores its leases and its share, to show that their checker notices.
const fenced = false
