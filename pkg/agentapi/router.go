package agentapi

import (
	"context"
	"time"
)

// RouterStatus is a router's report. A router has the same port and paths for HTTP as an agent.
type RouterStatus struct {
	// Ready is true from the first reading of the ring until the router is told to stop.
	Ready bool `json:"ready"`
	// Nodes counts the nodes or groups in its ring, and Unreachable those whose requests fail at once.
	Nodes       int `json:"nodes"`
	Unreachable int `json:"unreachable,omitempty"`
	// NodeFailure says what is wrong with one of those.
	NodeFailure string `json:"nodeFailure,omitempty"`
	// RingFailure is why the ring cannot be read. The last one stays in use.
	RingFailure string `json:"ringFailure,omitempty"`
	// Auth is the zero value unless the router has a file with an Auth.
	Auth AuthStatus `json:"auth,omitzero"`
	// TLS is the zero value unless clients connect with TLS.
	TLS TLSStatus `json:"tls,omitzero"`
}

// TLSStatus describes the certificate that a router shows.
type TLSStatus struct {
	NotAfter time.Time `json:"notAfter"`
	// Failure is why newer files cannot be used. The last good ones stay in use.
	Failure string `json:"failure,omitempty"`
}

// FetchRouterStatus asks a router for its report.
func FetchRouterStatus(ctx context.Context, timeout time.Duration, dial Dialer) (*RouterStatus, error) {
	return fetch[RouterStatus](ctx, timeout, dial, StatusPath)
}
