package status

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// server answers each write of a status with its error.
type server struct {
	client.Client
	err error
}

type statusWriter struct {
	client.SubResourceWriter
	err error
}

func (s server) Status() client.SubResourceWriter { return statusWriter{err: s.err} }

func (w statusWriter) Update(context.Context, client.Object, ...client.SubResourceUpdateOption) error {
	return w.err
}

func TestRetriesBackOffAndAreReported(t *testing.T) {
	conflict := apierrors.NewConflict(schema.GroupResource{}, "test", assert.AnError)
	for name, test := range map[string]struct{ pass, write error }{
		"an old read":            {pass: ErrRetry},
		"a conflict":             {pass: conflict},
		"a conflict over status": {write: conflict},
		"both":                   {ErrRetry, conflict},
	} {
		synctest.Test(t, func(t *testing.T) {
			recorder := events.NewFakeRecorder(1)
			conclude := func(passErr, writeErr error) time.Duration {
				cache := &arcusv1.ArcusMemcached{ObjectMeta: metav1.ObjectMeta{UID: types.UID(name)}}
				result, err := Conclude(t.Context(), server{err: writeErr}, recorder, cache, passErr, func(stoppedBy *Cause) Summary {
					summary := Summarize(stoppedBy, nil)
					summary.Write(&cache.Status.ClusterStatus, 1)
					return summary
				})
				require.NoError(t, err)
				return result.RequeueAfter
			}

			started, passes := time.Now(), 0
			for ; len(recorder.Events) == 0; passes++ {
				require.Less(t, passes, 25, name)
				time.Sleep(conclude(test.pass, test.write)) // The bubble's clock jumps.
			}
			assert.InDelta(t, 70, time.Since(started).Seconds(), 10, name)
			assert.Contains(t, <-recorder.Events, "Warning ReconcileFailed every attempt has had to start over", name)

			conclude(nil, nil)
			for range 100 {
				require.Equal(t, firstRetryDelay, conclude(test.pass, test.write), "%s: a success ends the run, and a burst is no fault", name)
			}
		})
	}
}
