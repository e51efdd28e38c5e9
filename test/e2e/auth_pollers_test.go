//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/test/rig"
	"github.com/arcus-operator/arcus-operator/test/traffic"
)

// follow calls see for each version of the namespace's objects of one kind, until the test ends or stop is called.
// The context ends with the watch, and the next watch shows every object again.
func (s *scene) follow(kind client.ObjectList, see func(ctx context.Context, object client.Object, gone bool)) (stop func()) {
	return traffic.Repeat(s, func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		changes, err := admin.Watch(ctx, kind, client.InNamespace(s.ID))
		if err != nil {
			time.Sleep(100 * time.Millisecond)
			return
		}
		for change := range changes.ResultChan() {
			if object, ok := change.Object.(client.Object); ok {
				see(ctx, object, change.Type == watch.Deleted)
			}
		}
	})
}

// pollPods calls poll again and again for each cache pod, from when it has an address. That ends with the pod, since another test's may get the address.
func (s *scene) pollPods(interval time.Duration, poll func(context.Context, *corev1.Pod)) (stop func()) {
	var polling sync.WaitGroup
	s.Cleanup(polling.Wait)
	type poller struct {
		err func() error
		end context.CancelFunc
	}
	pollers := map[types.UID]poller{}
	stopFollowing := s.follow(&corev1.PodList{}, func(ctx context.Context, object client.Object, gone bool) {
		pod, _ := object.(*corev1.Pod)
		hasAddress := !gone && pod.Status.PodIP != "" && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
		running, isPolled := pollers[pod.UID]
		switch isPolled = isPolled && running.err() == nil; {
		case isPolled && !hasAddress:
			running.end()
		case !isPolled && hasAddress && pod.Labels[resources.AppLabel] == resources.MemcachedApp:
			ctx, end := context.WithCancel(ctx)
			pollers[pod.UID] = poller{ctx.Err, end}
			polling.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(interval) {
					poll(ctx, pod)
				}
			})
		}
	})
	return func() {
		stopFollowing()
		polling.Wait()
	}
}

// tally counts by name, and is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) update(name string, next func(int) int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name] = next(t.counts[name])
}

func (t *tally) add(name string) { t.update(name, func(count int) int { return count + 1 }) }

func (t *tally) all() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts)
}

func (t *tally) sum() (sum int) {
	for _, count := range t.all() {
		sum += count
	}
	return sum
}

var strangersRequests = map[string]string{"get": "get stranger", "set": "set stranger 0 0 1\r\nx", "flush_all": "flush_all"}

// stranger tries to read, write and flush every pod. It never tries to log in, so it adds nothing to the count of failed logins.
type stranger struct {
	*scene
	stop func()
	// tried and refused count by pod, and admitted counts every other reply by command.
	tried, refused, admitted tally
}

func (s *scene) startStranger() *stranger {
	x := &stranger{scene: s}
	interval := 50*time.Millisecond + podNetwork().Leeway()/20 // Each tunnel costs the API server much.
	x.stop = s.pollPods(interval, func(ctx context.Context, pod *corev1.Pod) {
		for command, request := range strangersRequests {
			x.tried.add(string(pod.UID))
			switch reply, err := x.ask(ctx, pod, request); {
			case err != nil:
			case reply == unauthorized:
				x.refused.add(string(pod.UID))
			default:
				x.admitted.add(command + ": " + reply)
			}
		}
	})
	return x
}

// ask takes a connection for each request, so that no refusal hides the next reply.
func (x *stranger) ask(ctx context.Context, pod *corev1.Pod, request string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second+podNetwork().Leeway())
	defer cancel()
	socket, err := podNetwork().DialPod(ctx, pod, arcus.Port)
	if err != nil {
		return "", err
	}
	conn := traffic.Over(x, socket, 5*time.Second)
	defer conn.Close()
	if err := conn.Send(request + "\r\n"); err != nil {
		return "", err
	}
	return conn.Line()
}

// assertKeptOut ends the polling, once each present pod has refused it.
func (x *stranger) assertKeptOut() {
	x.Helper()
	rig.Await(x, func(c *assert.CollectT) {
		for _, pod := range x.cache.Pods(c) {
			assert.Positive(c, x.refused.all()[string(pod.UID)], pod.Name)
		}
	})
	x.stop()
	x.Logf("the stranger made %d attempts on %d pods: %d were refused, %d admitted, and the others found nobody listening",
		x.tried.sum(), len(x.tried.all()), x.refused.sum(), x.admitted.sum())
	assert.Empty(x, x.admitted.all())
}

// assertGetsIn ends the polling, which has then flushed the cache.
func (x *stranger) assertGetsIn() {
	x.Helper()
	rig.Await(x, func(c *assert.CollectT) {
		for _, success := range []string{"get: END", "set: STORED", "flush_all: OK"} {
			assert.Contains(c, x.admitted.all(), success)
		}
	})
	x.stop()
}

var failedLoginsMetric = regexp.MustCompile(`(?m)^arcus_failed_logins_total\S* (\d+)$`)

// failedLogins holds the highest count that each pod has shown, since a restart resets it.
type failedLogins struct {
	*scene
	highest, scrapes tally
}

func (s *scene) watchFailedLogins() *failedLogins {
	f := &failedLogins{scene: s}
	s.pollPods(time.Second, func(ctx context.Context, pod *corev1.Pod) {
		if match := failedLoginsMetric.FindSubmatch(scrapeAgent(ctx, pod)); match != nil {
			count, _ := strconv.Atoi(string(match[1]))
			f.highest.update(fmt.Sprint(pod.Name, " ", pod.UID), func(highest int) int { return max(highest, count) })
			f.scrapes.add(string(pod.UID))
		}
	})
	return f
}

// scrapeAgent returns nil if the agent does not answer.
func scrapeAgent(ctx context.Context, pod *corev1.Pod) []byte {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second+podNetwork().Leeway())
	defer cancel()
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return podNetwork().DialPod(ctx, pod, agentapi.Port)
	}}
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://agent"+agentapi.MetricsPath, http.NoBody) // The URL is valid.
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return body
}

// count waits for a scrape of each present pod that began after the call.
func (f *failedLogins) count() int {
	f.Helper()
	before := f.scrapes.all()
	rig.Await(f, func(c *assert.CollectT) {
		for _, pod := range f.cache.Pods(c) {
			assert.Greater(c, f.scrapes.all()[string(pod.UID)], before[string(pod.UID)]+1, pod.Name)
		}
	})
	return f.highest.sum()
}

func (f *failedLogins) assertNone() {
	f.Helper()
	assert.Zero(f, f.count(), "failed logins by pod: %v", f.highest.all())
}
