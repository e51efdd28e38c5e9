package resources

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func routerOf(cache *arcusv1.ArcusMemcached) Router {
	build := Memcached{Workload: MemcachedWorkload(cache), Platform: testPlatform, Cache: cache, Ensemble: zookeeper.Address{Servers: []string{"zk:2181"}}}
	build.HasUsers = cache.Spec.Auth.IsEnabled()
	router := build.Router()
	router.Image = "operator:1"
	return router
}

// routerWith takes the fields of a spec, which has "router: {}" unless they say more.
func routerWith(t *testing.T, fields string) Router {
	cache := &arcusv1.ArcusMemcached{Spec: arcusv1.ArcusMemcachedSpec{Router: &arcusv1.Router{}}}
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &cache.Spec))
	return routerOf(cache)
}

func TestTheRoutersObjects(t *testing.T) {
	cache := &arcusv1.ArcusMemcached{}
	load(t, "router", cache)
	cache.Spec.Auth = &arcusv1.Auth{Enabled: true}
	r := routerOf(cache)
	deployment := r.Deployment(nil)
	deployment.Annotations = nil // They repeat the template.
	assertGolden(t, "router", deployment, r.Service(), r.DisruptionBudget(), r.NetworkPolicy(), r.PodMonitor())
	assert.False(t, labels.SelectorFromSet(r.cache.Labels()).Matches(labels.Set(deployment.Spec.Template.Labels)), "a router is no cache node")
}

func TestOnlyTheRoutersOwnSettingsRestartThem(t *testing.T) {
	plain := routerWith(t, "").RestartHash()
	assert.Equal(t, "867a04eb2384869c", plain, "a new operator would restart every router")
	for fields, restarts := range map[string]bool{
		`router: {replicas: 5, service: {type: NodePort}}`:                            false,
		`replicas: 9, pod: {labels: {a: b}}, monitoring: {}, networkPolicy: {}`:       false,
		`configuration: {memlimit: 500, threads: 1}, image: {name: arcus}`:            false,
		`configuration: {maxItemSizeKB: 2048}`:                                        true,
		`auth: {enabled: true}`:                                                       true,
		`image: {pullSecrets: [{name: mirror}]}`:                                      true,
		`router: {tls: {secretName: own}}`:                                            true,
		`router: {limits: {idleSeconds: 0}}`:                                          true,
		`router: {resources: {limits: {cpu: 1}}}`:                                     true,
		`router: {pod: {annotations: {kubectl.kubernetes.io/restartedAt: tomorrow}}}`: true,
	} {
		assert.Equal(t, restarts, routerWith(t, fields).RestartHash() != plain, fields)
	}
	const sized = `router: {limits: {valueSize: 1Mi}}`
	assert.Equal(t, routerWith(t, sized).RestartHash(), routerWith(t, sized+`, configuration: {maxItemSizeKB: 2048}`).RestartHash())
}

func TestADeploymentKeepsTheTemplateThatAnEarlierOperatorRendered(t *testing.T) {
	r := routerWith(t, "")
	grace := func(d *appsv1.Deployment) int64 { return *d.Spec.Template.Spec.TerminationGracePeriodSeconds }
	live := r.Deployment(nil)
	live.Annotations[keptTemplateAnnotation] = strings.Replace(live.Annotations[keptTemplateAnnotation], `PeriodSeconds":30`, `PeriodSeconds":7`, 1)
	live.Spec.Template.Spec.TerminationGracePeriodSeconds = new(int64(99))
	live.Spec.Template.Annotations[restartedAtAnnotation] = "now"

	next := r.Deployment(live)
	assert.EqualValues(t, 7, grace(next), "and an edit by hand is undone")
	assert.Equal(t, "now", next.Spec.Template.Annotations[restartedAtAnnotation], "but not kubectl rollout restart")
	assert.Equal(t, next, r.Deployment(next))
	assert.EqualValues(t, 30, grace(routerWith(t, `router: {limits: {connections: 5}}`).Deployment(live)))
}

func TestARoutersMemoryFollowsItsLimits(t *testing.T) {
	for fields, want := range map[string]string{
		``:                                              "256Mi",
		`router: {tls: {secretName: own}}`:              "512Mi",
		`router: {limits: {connections: 100}}`:          "256Mi",
		`router: {limits: {connections: 40000}}`:        "1Gi",
		`router: {limits: {valueSize: 64Mi}}`:           "1Gi",
		`configuration: {maxItemSizeKB: 131072}`:        "2Gi",
		`router: {resources: {limits: {memory: 64Mi}}}`: "64Mi",
	} {
		r := routerWith(t, fields)
		assert.Equal(t, want, new(r.resources()).Limits.Memory().String(), fields)
		assert.NoError(t, r.Check(), fields)
	}
	assert.ErrorContains(t, routerWith(t, `router: {resources: {limits: {memory: 256m}}}`).Check(), "memory is 256m, and a router needs 64Mi")
	assert.ErrorContains(t, routerWith(t, `configuration: {maxItemSizeKB: 8192}, router: {resources: {limits: {memory: 100Mi}}}`).Check(), "need 128Mi")
}

func TestSourceRangesAreReadAsPeopleTypeThem(t *testing.T) {
	with := func(ranges string) Router {
		return routerWith(t, `router: {service: {loadBalancerSourceRanges: `+ranges+`}}`)
	}
	assert.Equal(t, []string{"10.0.0.0/8", "192.0.2.7/32", "198.51.100.0/24", "2001:db8::1/128"},
		with(`[" 10.0.0.0/8 ", "192.0.2.7, 198.51.100.9/24,", "2001:DB8::1", 10.1.0.0/8]`).Service().Spec.LoadBalancerSourceRanges)
	for _, wrong := range []string{"10.0.0.0/33", "10.0.0.256", "010.0.0.0/8", "10.0.0.0/255.0.0.0"} {
		assert.ErrorContains(t, with(`[10.0.0.0/8, `+wrong+`]`).Check(), `loadBalancerSourceRanges: "`+wrong)
	}
}

func TestTheRoutersPolicyIsOpenOnlyIfOutsideClientsCannotBeTold(t *testing.T) {
	const balanced = `router: {service: {type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.0/24]`
	for fields, want := range map[string]string{
		`networkPolicy: {}`: `[{"podSelector":{}}]`,
		`networkPolicy: {}, router: {service: {type: NodePort}}`:                                       `null`,
		`networkPolicy: {}, ` + balanced + `}}`:                                                        `null`,
		`networkPolicy: {}, ` + balanced + `, externalTrafficPolicy: Local}}`:                          `[{"podSelector":{}},{"ipBlock":{"cidr":"192.0.2.0/24"}}]`,
		`networkPolicy: {from: [{ipBlock: {cidr: 10.0.0.0/16}}]}, router: {service: {type: NodePort}}`: `[{"ipBlock":{"cidr":"10.0.0.0/16"}}]`,
	} {
		assert.JSONEq(t, want, toJSON(routerWith(t, fields).NetworkPolicy().Spec.Ingress[0].From), fields)
	}
}
