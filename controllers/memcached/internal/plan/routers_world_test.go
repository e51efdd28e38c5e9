package plan

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
)

func nodePort(w *world) { w.spec.Router.Service.Type = corev1.ServiceTypeNodePort }

// routed asks for routers, unless the spec has them, and brings them to the spec.
func routed(w *world) {
	if w.spec.Router == nil {
		w.spec.Router = &arcusv1.Router{}
	}
	spec := w.checkSpec()
	deployment, service := spec.router().Deployment(nil), spec.router().Service()
	service.OwnerReferences = []metav1.OwnerReference{{UID: w.cache.UID, Controller: new(true)}}
	w.routers = fleet.Routers{Deployment: deployment, Service: service}
	for i := range *deployment.Spec.Replicas {
		pod := &corev1.Pod{ObjectMeta: *deployment.Spec.Template.ObjectMeta.DeepCopy(), Status: *w.fleet.Pods[0].Object.Status.DeepCopy()}
		pod.Name, pod.CreationTimestamp = fmt.Sprint("router-", i), metav1.NewTime(now)
		router := fleet.NewRouter(pod)
		if router.Status = (&agentapi.RouterStatus{Ready: true, Nodes: 2}); spec.HasUsers {
			router.Status.Auth = agentapi.AuthStatus{Seen: spec.Keyring.Revision, Applied: spec.Keyring.Revision, Required: spec.Keyring.Required}
		}
		w.routers.Pods = append(w.routers.Pods, router)
	}
}

// stopped returns a change that leaves the first router's container waiting for a reason.
func stopped(reason string) change {
	return func(w *world) {
		router := w.routers.Pods[0]
		router.Status, router.Object.Status.Conditions = nil, nil
		router.Object.Status.ContainerStatuses[0].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
	}
}

// encrypted returns a change that asks for TLS, and provides a certificate that lasts so long.
func encrypted(t *testing.T, lifetime time.Duration) change {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: now.Add(lifetime)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return func(w *world) {
		w.spec.Router.TLS = &arcusv1.RouterTLS{SecretName: "own"}
		w.certificates.Server.Data = map[string][]byte{
			"tls.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
			"tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		}
	}
}

// wantedService returns the one that the next pass would apply, or nil.
func (w *world) wantedService() *corev1.Service {
	for _, object := range Next(w.observe()).Routing.Objects {
		if service, ok := object.Object.(*corev1.Service); ok && object.Wanted {
			return service
		}
	}
	return nil
}
