//go:build e2e

package e2e

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/test/rig"
)

// leakSearch remembers every password and key that the namespace has had, and what would be lost with a pod or a later version of an object.
type leakSearch struct {
	*scene
	mu sync.Mutex
	// secrets holds where each was first seen, by its value.
	secrets map[string]string
	places  map[string][]byte
}

// recordForLeaks comes before the cache is created.
func (s *scene) recordForLeaks() *leakSearch {
	l := &leakSearch{scene: s, secrets: map[string]string{}, places: map[string][]byte{}}
	s.follow(&corev1.SecretList{}, func(_ context.Context, object client.Object, _ bool) {
		secret, _ := object.(*corev1.Secret)
		l.learn(secret)
	})
	for place, kind := range map[string]client.ObjectList{
		"pods": &corev1.PodList{}, "StatefulSets": &appsv1.StatefulSetList{}, "Events": &corev1.EventList{}, "caches": &arcusv1.ArcusMemcachedList{},
	} {
		s.follow(kind, func(_ context.Context, object client.Object, _ bool) {
			assert.NoError(s, json.NewEncoder(l.writerTo(place)).Encode(object))
		})
	}
	l.followLogs()
	return l
}

func (l *leakSearch) followLogs() {
	pods := kubernetes.NewForConfigOrDie(config).CoreV1().Pods(l.ID)
	var reading sync.WaitGroup
	l.Cleanup(reading.Wait)
	followed := map[string]bool{}
	l.follow(&corev1.PodList{}, func(_ context.Context, object client.Object, _ bool) {
		pod, _ := object.(*corev1.Pod)
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if id := container.ContainerID; id != "" && container.State.Waiting == nil && !followed[id] {
				followed[id] = true
				reading.Go(func() {
					if log, err := pods.GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name, Follow: true}).Stream(l.Context()); err == nil {
						defer log.Close()
						_, _ = io.Copy(l.writerTo("logs of "+pod.Name+" "+id), log) // It ends with the container or the test.
					}
				})
			}
		}
	})
}

type writerFunc func([]byte)

func (w writerFunc) Write(data []byte) (int, error) {
	w(data)
	return len(data), nil
}

func (l *leakSearch) writerTo(place string) io.Writer {
	return writerFunc(func(data []byte) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.places[place] = append(l.places[place], data...)
	})
}

func (l *leakSearch) learn(secret *corev1.Secret) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var visit func(name string, value any)
	visit = func(name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for field, inner := range value {
				visit(name+"/"+field, inner)
			}
		case []any:
			for _, inner := range value {
				visit(name, inner)
			}
		case string:
			switch path.Base(name) {
			case "storedKey", "serverKey":
				key, err := base64.StdEncoding.DecodeString(value)
				assert.NoError(l, err)
				l.secrets[string(key)] = name
			case "password", "ARCUS_PASSWORD", resources.MirrorKeyField:
				l.secrets[value] = name
			}
		}
	}
	for key, data := range secret.Data {
		var content any = string(data)
		if path.Ext(key) == ".json" {
			assert.NoError(l, json.Unmarshal(data, &content))
		}
		visit(secret.Name+"/"+key, content)
	}
}

// spellingsOf has three in base64, one of which is part of the encoding of any text that holds the secret.
func spellingsOf(secret string) []string {
	spellings := []string{secret, hex.EncodeToString([]byte(secret))}
	for skip := range 3 {
		rest := secret[skip:]
		spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	return spellings
}

// lookAround adds what can only be read now. Each place has to hold some known words, or the search would pass on an error message.
func (l *leakSearch) lookAround() {
	l.Helper()
	note := func(place, words, text string) {
		require.Contains(l, text, words, place)
		_, _ = io.WriteString(l.writerTo(place), text)
	}
	for pod := range strings.FieldsSeq(l.Kubectl("get", "pods", "--selector", resources.AppLabel+"="+resources.MemcachedApp, "-o", "jsonpath={..metadata.name}")) {
		note("command lines", "--auth-file", l.Kubectl("exec", pod, "--", "sh", "-c", "cat /proc/[0-9]*/cmdline; true"))
		note("environments", "PATH=", l.Kubectl("exec", pod, "--", "sh", "-c", "cat /proc/[0-9]*/environ; true"))
		note("present logs", "Joined", l.Kubectl("logs", pod, "--all-containers"))
		note("agents' status", `"applied"`, l.askAgent(l, pod, agentapi.StatusPath))
		note("agents' metrics", "arcus_failed_logins_total", l.askAgent(l, pod, agentapi.MetricsPath))
	}
	note("other objects", `"AuthActive"`, l.Kubectl("get", "arcus,services,configmaps,controllerrevisions,poddisruptionbudgets,jobs,cronjobs", "-o", "json"))
	note("Secrets' metadata", "-arcus-mc-auth", l.Kubectl("get", "secrets", "-o", "jsonpath={.items[*].metadata}"))
	note("operator's log", l.ID, operatorHome(l).Kubectl("logs", "--tail=-1", "--selector", "app.kubernetes.io/name=arcus-operator"))
	note("operator's metrics", l.ID, operatorMetrics(l))
	var znodes strings.Builder
	for _, name := range l.allZnodes("/") {
		data, _, err := l.znodes.Get(name)
		require.Contains(l, []error{nil, zk.ErrNoNode}, err, name)
		fmt.Fprintln(&znodes, name, string(data))
	}
	note("znodes", "/arcus_operator/test {", znodes.String())
}

func (s *scene) allZnodes(below string) (names []string) {
	for _, child := range s.znodes.List(s, below) {
		name := path.Join(below, child)
		names = append(append(names, name), s.allZnodes(name)...)
	}
	return names
}

// leaks returns, by place, where the secrets come from that are found there.
func (l *leakSearch) leaks() map[string][]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := map[string][]string{}
	for place, data := range l.places {
		text := string(data)
		for secret, source := range l.secrets {
			if slices.ContainsFunc(spellingsOf(secret), func(spelling string) bool { return strings.Contains(text, spelling) }) {
				found[place] = append(found[place], source)
			}
		}
	}
	return found
}

// assertNone then shows that it can fail, by leaks of its own. So it can be called only once.
func (l *leakSearch) assertNone() {
	l.Helper()
	l.lookAround()
	assert.Empty(l, l.leaks())

	auth, pod := l.agentsAuth(l, "test"), l.cache.Pods(l)[0].Name
	l.Kubectl("annotate", "pod", pod, "leak="+base64.StdEncoding.EncodeToString([]byte("x"+auth.ZooKeeper[0].Password)))
	l.Kubectl("exec", pod, "--", "sh", "-c", `echo "$0" >/proc/1/fd/1`, l.loginIn("test-arcus-mc").Password)
	_, err := l.znodes.Create("/leak", auth.Users[0].Verifier.ServerKey, zk.FlagPersistent, zk.WorldACL(zk.PermAll))
	require.NoError(l, err)
	l.lookAround()
	rig.Await(l, func(c *assert.CollectT) {
		found := l.leaks()
		assert.Regexp(c, `(?i)zooKeeper.*/password`, found["pods"])
		assert.Regexp(c, `/serverKey`, found["znodes"])
		assert.Regexp(c, `logs of `+pod, found)
	})

	l.mu.Lock()
	defer l.mu.Unlock()
	var size int
	for _, data := range l.places {
		size += len(data)
	}
	l.Logf("%d passwords and keys were looked for in %d places, with %d KB", len(l.secrets), len(l.places), size>>10)
}
