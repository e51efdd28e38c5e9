package kube

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

const longestLag = 1500 * time.Millisecond

// StaleReads has each kind in an operator's cache trail by a time of its own. A new operator also starts in the past, as
// it does on an API server that has fallen behind.
type StaleReads struct {
	mu     sync.Mutex
	random *rand.Rand
	// past is the resource version at which caches are filled, or "" for the present.
	past string
}

// NewStaleReads draws the lags from a seed.
func NewStaleReads(seed uint64) *StaleReads {
	return &StaleReads{random: rand.New(rand.NewPCG(seed, 0))}
}

// Mark returns a function after which new operators start from the present moment.
func (s *StaleReads) Mark(in *Namespace) (rewind func()) {
	var list corev1.PodList
	require.NoError(in, in.Client.List(context.Background(), &list, client.InNamespace(in.ID)))
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.past = list.ResourceVersion
	}
}

func (s *StaleReads) roundTrip(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	past, lag := s.past, time.Duration(s.random.Int64N(int64(longestLag)))
	s.mu.Unlock()
	switch query := request.URL.Query(); {
	case query.Has("sendInitialEvents"): // The client then lists.
		return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(strings.NewReader("")), Request: request}, nil
	case query.Get("watch") == "true":
		response, err := next.RoundTrip(request)
		if err == nil {
			response.Body = rig.Delayed(response.Body, lag)
		}
		return response, err
	case query.Get("resourceVersion") == "0" && past != "":
		query.Set("resourceVersion", past)
		query.Set("resourceVersionMatch", "Exact")
		request = request.Clone(request.Context())
		request.URL.RawQuery = query.Encode()
	}
	return next.RoundTrip(request)
}
