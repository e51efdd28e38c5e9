package rig

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"
)

// StartWriter creates a znode each interval until the result is called. That returns how many were acknowledged, and
// which of those are missing.
func (z *Znodes) StartWriter(t testing.TB, interval time.Duration) (finish func() (acknowledged int, lost []string)) {
	const parent = "/written"
	z.Add(t, parent)
	ctx, stop := context.WithCancel(t.Context())
	var written []string
	var writer sync.WaitGroup
	writer.Go(func() {
		var attempt int
		wait.Until(func() {
			attempt++
			if _, err := z.Create(fmt.Sprint(parent, "/", attempt), nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll)); err == nil {
				written = append(written, fmt.Sprint(attempt))
			}
		}, interval, ctx.Done())
	})
	return func() (int, []string) {
		stop()
		writer.Wait()
		var stored []string
		Await(t, func(c *assert.CollectT) {
			_, err := z.Sync(parent)
			require.NoError(c, err)
			stored = z.List(c, parent)
		})
		require.NotEmpty(t, written)
		return len(written), slices.DeleteFunc(slices.Clone(written), func(name string) bool {
			_, found := slices.BinarySearch(stored, name)
			return found
		})
	}
}
