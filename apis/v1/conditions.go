package v1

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
	ReasonPodLost              = "PodLost"
)
