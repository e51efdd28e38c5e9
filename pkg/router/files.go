package router

import (
	"context"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/users"
)

const fileInterval = time.Second

// followFiles puts a renewed certificate and changed users into use.
func (r *Router) followFiles(ctx context.Context) {
	for pause(ctx, fileInterval) {
		if r.tls != nil {
			r.rereadCertificate()
		}
		if r.config.Auth != nil {
			r.rereadUsers()
		}
	}
}

func (r *Router) rereadCertificate() {
	changed, err := r.tls.Reread()
	r.noteFailure(&r.report.TLS.Failure, "The files for TLS cannot be used, so the last good ones stay in use", err)
	if changed {
		r.config.Log.Info("The files for TLS have changed", "notAfter", r.tls.NotAfter())
	}
}

func (r *Router) rereadUsers() {
	former := r.config.Auth.Current()
	r.noteFailure(&r.report.Auth.Failure, "The users cannot be read, so the last ones stay in use", r.config.Auth.Reread())
	auth := r.config.Auth.Current()
	if auth == former {
		return
	}
	r.relay.SetUsers(users.NewTable(auth))
	if auth.Login != former.Login || auth.Required != former.Required {
		r.RenewConnections()
	}
	r.update(func() { r.report.Auth = statusOf(auth) })
	r.config.Log.Info("The users have changed", "revision", auth.Revision)
}

// RenewConnections has each connection to a node replaced without a request failing. It is due when the login of Config.Nodes has changed.
func (r *Router) RenewConnections() { r.relay.RenewConnections() }

func statusOf(auth *agentapi.Auth) agentapi.AuthStatus {
	return agentapi.AuthStatus{Seen: auth.Revision, Applied: auth.Revision, Required: auth.Required}
}

// noteFailure shows an error, or its end, in a field of the report. It logs each new one.
func (r *Router) noteFailure(field *string, message string, err error) {
	r.update(func() {
		if err == nil {
			*field = ""
		} else if *field != err.Error() {
			*field = err.Error()
			r.config.Log.Warn(message, "error", err)
		}
	})
}
