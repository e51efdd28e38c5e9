package cachenode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

func (n *node) wantedTuning() (agentapi.Tuning, error) {
	var tuning agentapi.Tuning
	data, err := os.ReadFile(n.TuningFile)
	if err != nil {
		return tuning, err
	}
	if json.Unmarshal(data, &tuning) != nil || tuning.Memlimit <= 0 || tuning.Connections <= 0 {
		return tuning, fmt.Errorf("%s must hold a positive memlimit and connections as JSON, not %q", n.TuningFile, data)
	}
	return tuning, nil
}

// retune brings the running server to the wanted tuning, also after a client has changed it. The server gets spare
// connections on top.
func (n *node) retune(ctx context.Context, conn *arcus.Conn, spare int32) error {
	settings, err := conn.Settings(ctx)
	if err != nil {
		return err
	}
	actual := agentapi.Tuning{
		Memlimit:    int32(settings.Int("maxbytes") >> 20),   //nolint:gosec // It was set from an int32.
		Connections: int32(settings.Int("maxconns")) - spare, //nolint:gosec // The same.
	}
	wanted, err := n.wantedTuning()
	if err != nil {
		wanted = actual // A damaged file is no reason to disturb a running server.
	}

	var refused agentapi.Tuning
	for _, setting := range []struct {
		actual *int32
		wanted int32
		set    func(context.Context, int32) error
	}{
		{&actual.Memlimit, wanted.Memlimit, conn.SetMemlimit},
		{&actual.Connections, wanted.Connections, func(ctx context.Context, limit int32) error { return conn.SetMaxConnections(ctx, limit+spare) }},
	} {
		if *setting.actual == setting.wanted {
			continue
		}
		err := setting.set(ctx, setting.wanted)
		if _, answered := errors.AsType[*arcus.ReplyError](err); answered {
			refused = wanted
			continue
		}
		if err != nil {
			return err
		}
		*setting.actual = setting.wanted
	}
	n.report.Update(func(s *agentapi.Status) { s.Tuning, s.Refused = actual, refused })
	return nil
}
