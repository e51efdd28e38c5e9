package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// routerStatus is the operator's word on a cache's routers.
type routerStatus struct {
	arcusv1.RouterStatus
	// Message is why they do not all serve, or what to know although they do.
	Message string `json:"message,omitempty"`
}

func routerStatusOf(cache *arcusv1.ArcusMemcached) *routerStatus {
	if cache.Spec.Router == nil {
		return nil
	}
	r := &routerStatus{Message: "the operator has not reported on them"}
	if cache.Status.Router != nil {
		r.RouterStatus = *cache.Status.Router
	}
	if condition := meta.FindStatusCondition(cache.Status.Conditions, arcusv1.ConditionRouterReady); condition != nil {
		r.Message = condition.Message
	}
	return r
}

// printText begins with a line without cells, which ends the table above it.
func (r routerStatus) printText(out io.Writer) {
	printRow(out, strings.TrimSuffix(fmt.Sprintf("%d of %d routers are ready: %s", r.ReadyReplicas, r.Replicas, r.Message), ": "))
	var nodePort, expiry string
	if r.NodePort != 0 {
		nodePort = fmt.Sprint(r.NodePort)
	}
	if r.CertificateExpiry != nil {
		expiry = r.CertificateExpiry.UTC().Format(time.RFC3339)
	}
	printRow(out, "ADDRESS", "EXTERNAL", "NODE PORT", "CERTIFICATE EXPIRES")
	printRow(out, r.Address, strings.Join(r.ExternalAddresses, ","), nodePort, expiry)
}
