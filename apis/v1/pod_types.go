package v1

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

// Image says which container image runs the server.
type Image struct {
	// Name is the image reference. If it is left out, the cluster keeps the image that was the operator's
	// default when the cluster was created.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'\s')`,message="must not contain white space"
	// +optional
	Name string `json:"name,omitempty"`

	// PullPolicy says when the kubelet pulls the image.
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	// +optional
	PullPolicy corev1.PullPolicy `json:"pullPolicy,omitempty"`

	// PullSecrets hold the credentials for this image and for the operator's, from which pods copy the agent.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	PullSecrets []corev1.LocalObjectReference `json:"pullSecrets,omitempty"`
}

// PodSettings adjust the pods. Changing any of them restarts the pods one at a time.
type PodSettings struct {
	// Labels are added to each pod.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="!['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/managed-by'].exists(k, k in self)",message="the operator sets app.kubernetes.io/name, instance and managed-by: remove them"
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Annotations are added to each pod.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="!self.exists(k, k.startsWith('jam2in.com/'))",message="the operator sets the annotations under jam2in.com/: remove them"
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`

	// Env is added to the server's environment.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="!self.exists(e, e.name.startsWith('ARCUS_AGENT_'))",message="the operator sets the ARCUS_AGENT_ variables: remove them"
	// +listType=map
	// +listMapKey=name
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty"`

	// NodeSelector limits the pods to Kubernetes nodes with these labels.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Affinity holds further scheduling rules.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// Tolerations let the pods run on tainted Kubernetes nodes.
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// TopologySpreadConstraints replace the default, which prefers to spread the pods over Kubernetes nodes
	// and zones. A constraint without a label selector applies to this cluster's pods.
	// +listType=atomic
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// PriorityClassName names the PriorityClass of the pods.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// ServiceAccountName names the ServiceAccount of the pods. Its token is never mounted.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// SecurityContext applies to each pod. What it leaves out is set to pass the restricted Pod Security level.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`
}

// NetworkPolicy limits who can connect to the servers.
type NetworkPolicy struct {
	// Enabled set to false removes the policy. Leaving it out means true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// From lists the clients that may connect. The default is every pod in the same namespace.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	From []networkingv1.NetworkPolicyPeer `json:"from,omitempty"`
}

// IsEnabled reports whether a policy is wanted. The receiver may be nil.
func (p *NetworkPolicy) IsEnabled() bool {
	return p != nil && (p.Enabled == nil || *p.Enabled)
}
