package fleet

import (
	"context"
	"sync"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/clusternet"
)

// AskFigures asks the agents of the ready cache pods, all at once, and returns their answers by the pod's UID.
func (f *Fleet) AskFigures(ctx context.Context, network clusternet.Network) (figures map[string]agentapi.Figures, complete bool) {
	figures, complete = map[string]agentapi.Figures{}, true
	var mu sync.Mutex
	var requests sync.WaitGroup
	for _, pod := range f.Pods {
		if pod.Ready() {
			requests.Go(func() {
				answer, err := agentapi.FetchFigures(ctx, pod.agentDialer(network))
				mu.Lock()
				defer mu.Unlock()
				if complete = complete && err == nil; err == nil {
					figures[string(pod.Object.UID)] = *answer
				}
			})
		}
	}
	requests.Wait()
	return figures, complete
}

// GrantedMemory returns the bytes that the scheduled pods request.
func (f *Fleet) GrantedMemory() (bytes int64) {
	for _, pod := range f.Pods {
		if pod.Exists() && pod.Object.Spec.NodeName != "" {
			for i := range pod.Object.Spec.Containers {
				bytes += pod.Object.Spec.Containers[i].Resources.Requests.Memory().Value()
			}
		}
	}
	return bytes
}
