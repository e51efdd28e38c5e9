package resources

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/arcus-operator/arcus-operator/pkg/internal/zkserver"
)

// A JVM that serves ZooKeeper, and its agent, take about this much beside the heap.
const leastOffHeapMemory = 128 * mebibyte

// jvmOptions lacks those that come from a ConfigMap or Secret, which only the agent sees.
func (z Zookeeper) jvmOptions() zkserver.Options {
	values := map[string]string{}
	for _, variable := range z.Ensemble.Spec.Pod.Env {
		values[variable.Name] = variable.Value
	}
	return zkserver.ReadOptions(func(name string) string { return values[name] })
}

// AgentsJVMOption names a setting that takes effect only through an agent with agentapi.JVMOptions, or returns "".
func (z Zookeeper) AgentsJVMOption() string {
	for key := range z.Ensemble.Spec.Configuration.Properties {
		if zkserver.IsJVMProperty(key) {
			return key + " in spec.configuration.properties"
		}
	}
	// Only a size in JVMFLAGS comes after that of zkServer.sh.
	sized := slices.ContainsFunc(z.Ensemble.Spec.Pod.Env, func(v corev1.EnvVar) bool { return v.Name == "JVMFLAGS" && strings.Contains(v.Value, "-Xmx") })
	if z.jvmOptions().HeapMebibytes(z.memoryLimit()) > 0 && !sized {
		return "the heap size in spec.pod.env"
	}
	return ""
}

// MemoryWarning returns "" unless the user's heap leaves too little of the memory limit.
func (z Zookeeper) MemoryWarning() string {
	heap := z.jvmOptions().HeapMebibytes(z.memoryLimit())
	if heap*mebibyte+leastOffHeapMemory <= z.memoryLimit() {
		return ""
	}
	return fmt.Sprintf("spec.pod.env asks for a heap of %dMi, and a member takes about %dMi beside it, so it may be killed at its limit of %dMi: "+
		"ask for less, or raise spec.resources.limits.memory", heap, leastOffHeapMemory/mebibyte, z.memoryLimit()/mebibyte)
}

// OverriddenOption returns a JVM option that zoo.cfg overrides, with the cure, or "".
func (z Zookeeper) OverriddenOption() string {
	inFile := slices.Collect(maps.Keys(z.properties()))
	for _, key := range z.jvmOptions().Properties() {
		switch {
		case slices.ContainsFunc(zkserver.FixedProperties, func(line string) bool { return strings.HasPrefix(line, key+"=") }):
			return fmt.Sprintf("-Dzookeeper.%s in spec.pod.env has no effect, since the operator depends on its own value: remove that option", key)
		case slices.Contains(inFile, key):
			return fmt.Sprintf("-Dzookeeper.%s in spec.pod.env has no effect, since zoo.cfg wins: set it in spec.configuration instead", key)
		}
	}
	return ""
}
