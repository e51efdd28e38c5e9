package zookeeper

import (
	"context"
	"net"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLeewayLetsEachSlowServerAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		address := Address{Servers: []string{"a:1", "b:1"}}
		refuseLate := func(ctx context.Context, _ string) (net.Conn, error) {
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-time.After(connectTimeout + time.Second):
				return nil, syscall.ECONNREFUSED
			}
		}
		_, err := Dial(t.Context(), address, refuseLate)
		require.EqualError(t, err, "a:1: no answer; b:1: no answer")
		_, err = DialWithLeeway(t.Context(), 2*time.Second, address, refuseLate)
		require.EqualError(t, err, "a:1: connection refused; b:1: connection refused")
	})
}
