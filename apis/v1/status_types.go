package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ClusterStatus is the part of the status that every kind has.
type ClusterStatus struct {
	// Message is empty when all is well. Otherwise it says what is going on, or what is wrong and how to mend it.
	// +optional
	Message string `json:"message,omitempty"`

	// Replicas is the number of pods.
	// +optional
	Replicas int32 `json:"replicas"`

	// ReadyReplicas is the number of pods that serve.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas"`

	// Selector is the label selector of the pods.
	// +optional
	Selector string `json:"selector,omitempty"`

	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Available, Progressing and Degraded.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// The condition types of every kind.
const (
	// ConditionReady is true when the spec is fully in effect.
	ConditionReady = "Ready"
	// ConditionAvailable is true when clients are served.
	ConditionAvailable = "Available"
	// ConditionProgressing is true while the operator works towards the spec.
	ConditionProgressing = "Progressing"
	// ConditionDegraded is true when something is wrong.
	ConditionDegraded = "Degraded"
)

// Reasons that report no fault.
const (
	ReasonAsExpected   = "AsExpected"
	ReasonScaledToZero = "ScaledToZero"
	ReasonPaused       = "Paused"
	ReasonStarting     = "Starting"
	ReasonScaling      = "Scaling"
	ReasonUpdating     = "Updating"
	ReasonRestoring    = "Restoring"
	ReasonDeleting     = "Deleting"
)

// Reasons that report a fault.
const (
	ReasonNotServing           = "NotServing"
	ReasonInvalidSpec          = "InvalidSpec"
	ReasonEnsembleNotAllowed   = "EnsembleNotAllowed"
	ReasonZooKeeperUnreachable = "ZooKeeperUnreachable"
	ReasonServiceCodeTaken     = "ServiceCodeTaken"
	ReasonNotOwned             = "NotOwned"
	ReasonReconcileFailed      = "ReconcileFailed"
	ReasonPodRejected          = "PodRejected"
	ReasonUnschedulable        = "Unschedulable"
	ReasonImagePullFailed      = "ImagePullFailed"
	ReasonContainerFailed      = "ContainerFailed"
	ReasonServerCrashing       = "ServerCrashing"
	ReasonNoIPv4Address        = "NoIPv4Address"
	ReasonQuorumLost           = "QuorumLost"
	ReasonVolumeFailed         = "VolumeFailed"
	ReasonBackupFailed         = "BackupFailed"
	ReasonRestoreFailed        = "RestoreFailed"
	ReasonPodLost              = "PodLost"
)
