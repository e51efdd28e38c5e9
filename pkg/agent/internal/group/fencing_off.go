//go:build unfenced

package group

// Tests build an agent that ignores its leases, to show that their checker notices.
const fenced = false
