package resources

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	kibibyte = int64(1) << 10
	mebibyte = int64(1) << 20

	// The hash table and the allocator's slack come on top of memlimit.
	itemOverheadPercent = 15
	// Each connection has buffers in the server and in the kernel.
	bytesPerConnection = 96 * kibibyte
	// Each slab class gets its first page, as large as the largest item, even past memlimit.
	slabClasses        = 32
	defaultMaxItemSize = mebibyte
	// The server's own code and threads, and the agent with the worker of a hand-over.
	fixedOverhead = 80 * mebibyte

	// An agent that replicates buffers requests and replies, and whole items on their way to a slave.
	frontOverhead           = 64 * mebibyte
	frontBytesPerConnection = 32 * kibibyte
	frontItems              = 4

	// What a full server and its agent take with next to no connections, and what a hand-over's worker adds.
	leastItemOverheadPercent = 10
	leastFixedOverhead       = 20 * mebibyte
	workerOverhead           = 20 * mebibyte
)

// Resources returns the server's requests and limits: what the spec gives, and derived memory otherwise.
func (m Memcached) Resources() corev1.ResourceRequirements {
	return withDefaults(m.Cache.Spec.Resources, m.derivedMemory())
}

func (m Memcached) derivedMemory() int64 {
	configuration := m.Cache.Spec.Configuration
	maxItemSize := cmp.Or(int64(configuration.MaxItemSizeKB)*kibibyte, defaultMaxItemSize)
	bytes := int64(configuration.Memlimit)*mebibyte*(100+itemOverheadPercent)/100 +
		int64(configuration.Connections)*bytesPerConnection + slabClasses*maxItemSize + fixedOverhead
	// Whether the image is the open-source one shows only once a pod runs it.
	if m.Grouped && m.AgentReplicates {
		bytes += frontOverhead + int64(configuration.Connections)*frontBytesPerConnection + frontItems*maxItemSize
	}
	return bytes
}

// MemoryValue returns the value of MemoryAnnotation.
func (m Memcached) MemoryValue() string {
	given := m.Cache.Spec.Resources
	if request, limit := given.Requests.Memory(), given.Limits.Memory(); !request.IsZero() || !limit.IsZero() {
		return fmt.Sprintf("request=%s limit=%s", request, limit)
	}
	return ""
}

// checkMemory refuses only a limit under which a full cache is certain to be killed.
func (m Memcached) checkMemory() error {
	memlimit := m.Cache.Spec.Configuration.Memlimit
	if limit := m.Resources().Limits[corev1.ResourceMemory]; limit.Value() <= int64(memlimit)*mebibyte {
		return fmt.Errorf("spec.resources.limits.memory is %s, too little for a memlimit of %d MB: raise it, or remove it to have it derived",
			&limit, memlimit)
	}
	return nil
}

// MemoryWarning returns "" unless a full server and its agent would exceed a memory limit that Check accepts.
func (m Memcached) MemoryWarning() string {
	memlimit, limit := m.Cache.Spec.Configuration.Memlimit, m.Resources().Limits[corev1.ResourceMemory]
	needed := int64(memlimit)*mebibyte*(100+leastItemOverheadPercent)/100 + leastFixedOverhead
	if m.Cache.Spec.Migration.IsEnabled() {
		needed += workerOverhead
	}
	if limit.Value() >= needed || m.checkMemory() != nil {
		return ""
	}
	return fmt.Sprintf("spec.resources.limits.memory is %s, but a full node with a memlimit of %d MB takes about %dMi, so it will be killed and "+
		"lose its keys: raise the limit to %dMi, remove it to have it derived, or lower spec.configuration.memlimit",
		&limit, memlimit, wholeMebibytes(needed), wholeMebibytes(m.derivedMemory()))
}

func wholeMebibytes(bytes int64) int64 { return (bytes + mebibyte - 1) / mebibyte }

// withDefaults requests all the memory that it allows, since a server does grow into it. It sets no CPU
// limit, which would add latency.
func withDefaults(given corev1.ResourceRequirements, memoryBytes int64) corev1.ResourceRequirements {
	result := *given.DeepCopy()
	if result.Requests == nil {
		result.Requests = corev1.ResourceList{}
	}
	if result.Limits == nil {
		result.Limits = corev1.ResourceList{}
	}

	derived := *resource.NewQuantity(wholeMebibytes(memoryBytes)*mebibyte, resource.BinarySI)
	request, hasRequest := result.Requests[corev1.ResourceMemory]
	if _, hasLimit := result.Limits[corev1.ResourceMemory]; !hasLimit {
		result.Limits[corev1.ResourceMemory] = derived
		if request.Cmp(derived) > 0 {
			result.Limits[corev1.ResourceMemory] = request
		}
	}
	if !hasRequest {
		result.Requests[corev1.ResourceMemory] = result.Limits[corev1.ResourceMemory]
	}

	_, hasRequest = result.Requests[corev1.ResourceCPU]
	if _, hasLimit := result.Limits[corev1.ResourceCPU]; !hasRequest && !hasLimit {
		result.Requests[corev1.ResourceCPU] = resource.MustParse("50m")
	}
	return result
}
