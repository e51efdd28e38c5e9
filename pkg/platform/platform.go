// Package platform finds out about the cluster and about the operator's own pod.
package platform

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	defaultClusterDomain = "cluster.local"
	serviceAccountDir    = "/var/run/secrets/kubernetes.io/serviceaccount"
	resolverFile         = "/etc/resolv.conf"
)

// ownNamespace returns the namespace of the operator's pod, or "" when it works through a kubeconfig, even
// from a pod of some other cluster.
func ownNamespace(config *rest.Config) string {
	if path.Dir(config.BearerTokenFile) != serviceAccountDir {
		return ""
	}
	namespace, _ := os.ReadFile(serviceAccountDir + "/namespace")
	return strings.TrimSpace(string(namespace))
}

// domainFromResolver returns the cluster domain on this pod's DNS search path, or "".
func domainFromResolver() string {
	config, _ := os.ReadFile(resolverFile)
	return searchedDomain(string(config))
}

func searchedDomain(resolvConf string) string {
	for line := range strings.Lines(resolvConf) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] == "search" {
			// The first entry is <namespace>.svc.<domain>, which misleads if the namespace is "svc".
			for i := len(fields) - 1; i > 1; i-- {
				if domain, ok := strings.CutPrefix(fields[i], "svc."); ok && strings.HasSuffix(fields[i-1], "."+fields[i]) {
					return strings.TrimSuffix(domain, ".")
				}
			}
		}
	}
	return ""
}

// domainFromKubelet returns the cluster domain that a kubelet is configured with, or "". It takes an
// administrator's rights.
func domainFromKubelet(ctx context.Context, clientset kubernetes.Interface) string {
	nodes, err := clientset.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil || len(nodes.Items) == 0 {
		return ""
	}
	body, err := clientset.CoreV1().RESTClient().Get().Resource("nodes").Name(nodes.Items[0].Name).SubResource("proxy", "configz").DoRaw(ctx)
	var reply struct {
		KubeletConfig struct {
			ClusterDomain string `json:"clusterDomain"`
		} `json:"kubeletconfig"`
	}
	if err != nil || json.Unmarshal(body, &reply) != nil {
		return ""
	}
	return strings.TrimSuffix(reply.KubeletConfig.ClusterDomain, ".")
}

// assignsUIDs reports whether the cluster is OpenShift, which gives each namespace its own UIDs.
func assignsUIDs(clientset kubernetes.Interface) (bool, error) {
	_, err := clientset.Discovery().ServerResourcesForGroupVersion("security.openshift.io/v1")
	switch {
	case apierrors.IsNotFound(err):
		return false, nil
	case err == nil || apierrors.IsServiceUnavailable(err):
		return true, nil
	}
	return false, err
}

// ownImage returns the image of the operator's container in its pod.
func ownImage(ctx context.Context, clientset kubernetes.Interface, namespace, podName string) (string, error) {
	if namespace == "" || podName == "" {
		return "", errors.New("the agent's image is unknown: pass --agent-image, or set POD_NAME when running in a pod")
	}
	pod, err := clientset.CoreV1().Pods(namespace).Get(ctx, podName, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("reading the pod that POD_NAME names, to find the agent's image: %w", err)
	}
	return operatorContainer(pod.Spec.Containers).Image, nil
}

// operatorContainer looks past sidecars that were injected in front.
func operatorContainer(containers []corev1.Container) *corev1.Container {
	for i := range containers {
		if command := containers[i].Command; len(command) > 0 && path.Base(command[0]) == "arcus-operator" {
			return &containers[i]
		}
	}
	return &containers[0]
}
