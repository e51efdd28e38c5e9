package member

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/front"
	"github.com/arcus-operator/arcus-operator/pkg/agent/internal/group"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/roster"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

// The API allows 500. A ring of far more would only exhaust the agent's memory.
const maxGroups = 1000

func groupNumber(name string) (int32, bool) {
	number, err := strconv.ParseInt(strings.TrimPrefix(name, "g"), 10, 32)
	return int32(number), err == nil && number >= 0 && front.GroupName(int32(number)) == name
}

// parseCache takes what is damaged for lost. The operator writes the layout again, and the masters the ownership.
func parseCache(shared roster.Shared, ring []string) group.Cache {
	cache := group.Cache{Version: shared.Version, Masters: map[int32]string{}}
	if layout := parseLayout(shared.Layout); layout != nil {
		cache.Layout = *layout
	}
	if o := &cache.Ownership; json.Unmarshal(shared.Ownership, o) != nil || min(o.From, o.To) < 1 || max(o.From, o.To) > maxGroups {
		*o = agentapi.Ownership{}
	}
	for _, name := range ring {
		entry := registry.Entry(name)
		if number, ok := groupNumber(entry.Group()); ok && entry.Role() == agentapi.Master && !entry.IsVacancy() {
			cache.Masters[number] = entry.Address()
		}
	}
	return cache
}

func parseLayout(data []byte) *agentapi.Layout {
	var layout agentapi.Layout
	if json.Unmarshal(data, &layout) != nil || layout.Groups < 0 || layout.Groups > maxGroups {
		return nil
	}
	return &layout
}

func (k *recordKeeper) publish(ctx context.Context, session *zookeeper.Session, publish group.Publish) (err error) {
	data, _ := json.Marshal(publish.Ownership) // It holds only numbers and flags.
	if publish.WritesOff == nil {
		err = k.roster(session).WriteOwnership(ctx, data, publish.Version)
	} else {
		err = roster.Group{Session: session, Code: k.ServiceCode, Name: front.GroupName(*publish.WritesOff)}.WriteOff(ctx, data, publish.Version)
	}
	if err == nil {
		k.Log.Info("Wrote the cache's ownership", "ownership", json.RawMessage(data))
	}
	return err
}
