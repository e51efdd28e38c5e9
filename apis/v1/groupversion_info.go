// Package v1 holds the types of the jam2in.com/v1 API.
//
// +kubebuilder:object:generate=true
// +groupName=jam2in.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "jam2in.com", Version: "v1"}

// AddToScheme registers the types of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ArcusMemcached{}, &ArcusMemcachedList{}, &ArcusZookeeper{}, &ArcusZookeeperList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
