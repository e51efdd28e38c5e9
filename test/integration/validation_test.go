//go:build integration

package integration

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
	"github.com/arcus-operator/arcus-operator/test/kube"
)

func tryCreate(t *testing.T, kind, name, spec string) error {
	t.Helper()
	object := &unstructured.Unstructured{}
	manifest := fmt.Sprintf("{apiVersion: jam2in.com/v1, kind: %s, metadata: {name: %s, namespace: default}, spec: {%s}}", kind, name, spec)
	require.NoError(t, yaml.Unmarshal([]byte(manifest), object))
	return admin.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict"))
}

func TestBadCacheSpecsAreRefusedWithTheField(t *testing.T) {
	t.Parallel()
	for field, specs := range map[string][]string{
		"spec.replicas":                            {`replicas: -1`, `replicas: 501`},
		"spec.configuration.memlimit":              {`configuration: {memlimit: -5}`, `configuration: {memlimit: 0}`, `configuration: {memlimit: 104857600}`},
		"spec.configuration.connections":           {`configuration: {connections: -1}`, `configuration: {connections: 1000000}`},
		"spec.configuration.threads":               {`configuration: {threads: 0}`, `configuration: {threads: 1000}`},
		"spec.configuration.stickyLimit":           {`configuration: {stickyLimit: 101}`, `configuration: {stickyLimit: -1}`},
		"spec.configuration.sessionTimeoutSeconds": {`configuration: {sessionTimeoutSeconds: 5}`},
		"spec.configuration.maxItemSizeKB": {
			`configuration: {maxItemSizeKB: 64}`, `configuration: {maxItemSizeKB: 1m}`,
			`configuration: {maxItemSizeKB: 25601}`, `configuration: {maxItemSizeKB: 200000, memlimit: 8192}`,
		},
		"spec.serviceCode": {
			`serviceCode: a/b`, `serviceCode: a^b`, `serviceCode: "a b"`, `serviceCode: "a\tb"`, `serviceCode: "a\n"`, `serviceCode: "a\u00a0b"`,
			`serviceCode: ".."`, `serviceCode: ""`, `serviceCode: "a\U0001F600"`,
			`serviceCode: ` + strings.Repeat("a", 129), `serviceCode: ` + strings.Repeat("가", 43),
		},
		"spec.zookeeperServers": {
			`zookeeperServers: []`, `zookeeperServers: [""]`, `zookeeperServers: ["zk:port"]`, `zookeeperServers: ["zk:70000"]`,
			`zookeeperServers: ["tcp://zk:2181"]`, `zookeeperServers: ["a:1;b:2"]`, `zookeeperServers: ["[::1]:2181"]`,
			`zookeeperServers: ["a/one", "b/other"]`, `zookeeperServers: ["a/one,b/one/two"]`,
		},
		"spec.configuration.extraArgs[0]": {
			`configuration: {extraArgs: [-m, "5"]}`, `configuration: {extraArgs: [-vp11212]}`, `configuration: {extraArgs: ["-l 127.0.0.1"]}`,
			`configuration: {extraArgs: [-d]}`, `configuration: {extraArgs: ["-ecache_size = 5"]}`, `configuration: {extraArgs: [-z, other]}`,
		},
		"spec.pod.env": {
			`pod: {env: [{name: ARCUS_CACHE_PUBLIC_IP, value: x}]}`, `pod: {env: [{name: ARCUS_ENABLE_SHARD_KEY}]}`,
			`pod: {env: [{name: ARCUS_AGENT_POD_IPS}]}`,
		},
		"spec.pod.labels":                           {`pod: {labels: {app.kubernetes.io/instance: other}}`},
		"spec.pod.annotations":                      {`pod: {annotations: {jam2in.com/tuning: "{}"}}`},
		"spec.image.name":                           {`image: {name: "arcus: 1"}`},
		"spec.image.upgradePolicy":                  {`image: {upgradePolicy: automatic}`},
		"spec.migration.timeLimitSeconds":           {`migration: {timeLimitSeconds: 0}`, `migration: {timeLimitSeconds: 3601}`},
		"spec.migration.rateLimitKBPerSecond":       {`migration: {rateLimitKBPerSecond: -1}`, `migration: {rateLimitKBPerSecond: 10Mi}`},
		"spec.replication.nodesPerGroup":            {`replication: {nodesPerGroup: 0}`, `replication: {nodesPerGroup: 4}`},
		"spec.replication.syncSeconds":              {`replication: {syncSeconds: 0}`},
		"spec.replication.configMap":                {`replication: {configMap: {}}`, `replication: {configMap: {name: a, key: ../b}}`},
		"spec.autoscaling.maxReplicas":              {`autoscaling: {}`, `autoscaling: {maxReplicas: 501}`},
		"spec.autoscaling.minReplicas":              {`autoscaling: {minReplicas: 0, maxReplicas: 3}`, `autoscaling: {minReplicas: 4, maxReplicas: 3}`},
		"spec.autoscaling.targetMemoryPercent":      {`autoscaling: {maxReplicas: 3, targetMemoryPercent: 95}`},
		"spec.monitoring.maxPrefixes":               {`monitoring: {maxPrefixes: 1001}`},
		"spec.monitoring.labels":                    {`monitoring: {labels: {app.kubernetes.io/managed-by: me}}`},
		"spec.zookeeper:":                           {`zookeeper: {}, zookeeperRef: {name: zk}`, `zookeeper: {}, zookeeperServers: [zk]`},
		"spec.zookeeper.storage.size":               {`zookeeper: {storage: {size: 1}}`},
		"spec.zookeeper.pod.env":                    {`zookeeper: {pod: {env: [{name: ZK_SERVER_HEAP}]}}`},
		"spec.router.replicas":                      {`router: {replicas: -1}`},
		"spec.router.service.type":                  {`router: {service: {type: loadbalancer}}`, `router: {service: {type: ExternalName}}`},
		"spec.router.service.nodePort":              {`router: {service: {nodePort: 30000}}`},
		"spec.router.service.loadBalancerClass":     {`router: {service: {type: NodePort, loadBalancerClass: a.test/b}}`},
		"spec.router.service.externalTrafficPolicy": {`router: {service: {type: ClusterIP, externalTrafficPolicy: Local}}`},
		"spec.router.service.annotations":           {`router: {service: {annotations: {jam2in.com/given: ""}}}`},
		"spec.router.service.loadBalancerSourceRanges": {
			`router: {service: {type: NodePort, loadBalancerSourceRanges: [10.0.0.0/8]}}`,
			`router: {service: {type: LoadBalancer, loadBalancerSourceRanges: [""]}}`,
			`router: {service: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.*]}}`,
			`router: {service: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1-10.0.0.9]}}`,
			`router: {service: {type: LoadBalancer, loadBalancerSourceRanges: [office.test]}}`,
		},
		"spec.router.tls.secretName":         {`router: {tls: {}}`},
		"spec.router.tls.clientCASecretName": {`router: {tls: {secretName: a, clientCASecretName: b}}`},
		"spec.router.limits.valueSize":       {`router: {limits: {valueSize: 1m}}`, `router: {limits: {valueSize: 1MB}}`, `router: {limits: {valueSize: 1Gi}}`},
		"spec.router.pod.labels":             {`router: {pod: {labels: {app.kubernetes.io/name: arcus-memcached}}}`},
		"spec.image.pullPolicy":              {`image: {pullPolicy: always}`},
	} {
		for _, spec := range specs {
			assert.ErrorContains(t, tryCreate(t, "ArcusMemcached", "test", spec), field, spec)
		}
	}
	assert.ErrorContains(t, tryCreate(t, "ArcusMemcached", strings.Repeat("n", 39), "replication: {}"), "at most 38 characters")
	for _, name := range []string{strings.Repeat("n", 44), "a.b", "1st"} {
		assert.ErrorContains(t, tryCreate(t, "ArcusMemcached", name, ""), "metadata.name")
		assert.ErrorContains(t, tryCreate(t, "ArcusZookeeper", name, ""), "metadata.name")
	}
}

func TestUnusualCacheSpecsAreAccepted(t *testing.T) {
	t.Parallel()
	for _, spec := range []string{
		`replicas: 0`, `autoscaling: {maxReplicas: 1}`, `serviceCode: ` + strings.Repeat("가", 42), `serviceCode: "a-b.c_$(d)"`,
		`zookeeperServers: [" a , b:1 ,", "c/chroot/", "d/chroot"]`,
		`router: {limits: {valueSize: 1048576, idleSeconds: 0}}`, `router: {limits: {valueSize: 1.5Mi}, service: {loadBalancerSourceRanges: []}}`,
		`router: {service: {type: LoadBalancer, loadBalancerSourceRanges: [" 10.0.0.1 ", "10.0.0.0/8, 2001:db8::/32", "::/0"]}}`,
		`configuration: {maxItemSizeKB: 25600}`, `configuration: {maxItemSizeKB: 256}`,
		`configuration: {extraArgs: [-vv, -R5, -b, "8192", -e, "max_list_size=60000", -X/lib/userlog.so]}`,
	} {
		assert.NoError(t, tryCreate(t, "ArcusMemcached", strings.Repeat("n", 43), spec), spec)
	}
}

func TestTheAPIServerAndTheParserAgreeOnAddresses(t *testing.T) {
	t.Parallel()
	pieces := []string{"zk", "zk", "a-b", "Z_", ".", ".", ":", ":2181", ":0", ":65536", "7", "127.0.0.1", "256", "/", "/c", "/d", ",", ",", " ", "-"}
	random := rand.New(rand.NewPCG(2, 2))
	outcomes := map[bool]int{}
	for range 600 {
		var entry strings.Builder
		for range 1 + random.IntN(5) {
			entry.WriteString(pieces[random.IntN(len(pieces))])
		}
		_, parseErr := zookeeper.ParseAddress(entry.String())
		applyErr := tryCreate(t, "ArcusMemcached", "test", fmt.Sprintf("zookeeperServers: [%q]", &entry))
		assert.Equal(t, parseErr == nil, applyErr == nil, "%q: %v, %v", &entry, parseErr, applyErr)
		outcomes[parseErr == nil]++
	}
	assert.Greater(t, min(outcomes[true], outcomes[false]), 50, "both outcomes must be common")
}

func TestTheServiceCodeIsFixedWhetherOrNotItWasWritten(t *testing.T) {
	t.Parallel()
	namespace := kube.NewNamespace(t, admin)
	patch := func(name, value string) string {
		output, _ := namespace.TryKubectl("", "patch", "mc", name, "--type=merge", "-p", `{"spec":{"serviceCode":`+value+`}}`)
		return output
	}
	defaulted := namespace.CreateCache("implied", func(*arcusv1.ArcusMemcached) {}).Get(t)
	assert.EqualValues(t, 3, *defaulted.Spec.Replicas)
	assert.EqualValues(t, 100, defaulted.Spec.Configuration.Memlimit)
	assert.Contains(t, patch("implied", `"other"`), "spec.serviceCode")
	assert.Contains(t, patch("implied", `"implied"`), "patched")

	namespace.CreateCache("written", func(cache *arcusv1.ArcusMemcached) { cache.Spec.ServiceCode = "code" })
	assert.Contains(t, patch("written", `"other"`), "cannot be changed")
	assert.Contains(t, patch("written", `null`), "cannot be changed")
}
