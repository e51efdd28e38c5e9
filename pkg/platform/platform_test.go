package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
)

func TestSearchedDomain(t *testing.T) {
	for resolvConf, want := range map[string]string{
		"search ns.svc.cluster.local svc.cluster.local cluster.local\nnameserver 127.0.0.1\n": "cluster.local",
		"# search a.svc.b svc.b\nsearch ns.svc.a.example. svc.a.example. a.example svc.corp":  "a.example",
		"search svc.svc.k8s svc.k8s k8s": "k8s",
		"search corp.example":            "",
	} {
		assert.Equal(t, want, searchedDomain(resolvConf), resolvConf)
	}
}

func TestOperatorContainerIsFoundBehindASidecar(t *testing.T) {
	containers := []corev1.Container{{Name: "proxy"}, {Name: "ours", Command: []string{"/usr/local/bin/arcus-operator"}}}
	assert.Equal(t, "ours", operatorContainer(containers).Name)
	assert.Equal(t, "proxy", operatorContainer(containers[:1]).Name)
}
