package v1

// Replication runs each shard as a group of a master and its slaves. The agent replicates the open-source server, from
// 1.15.0 on. ARCUS Enterprise replicates by itself.
type Replication struct {
	// NodesPerGroup is the master and its slaves. Clients support no more than two slaves.
	// With 1 a crash loses the group's keys, but an update or a drain does not: a second member runs for the while.
	// The default is 2.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=71,displayName="Nodes per group",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number"}
	NodesPerGroup int32 `json:"nodesPerGroup,omitempty"`

	// SyncSeconds is how long a slave may need to copy a full master. A master that is told to stop waits this long for one.
	// A slave of the open-source server is Ready as soon as it is in sync, one of ARCUS Enterprise after this time.
	// A change applies to new pods. The default is 60.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=3600
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=72,displayName="Time to sync (seconds)",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number"}
	SyncSeconds int32 `json:"syncSeconds,omitempty"`

	// AllowSharedNodes lets the members of a group run on one Kubernetes node if there is no other. That is for trials:
	// they are then lost together.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=73,displayName="Allow shared nodes",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:booleanSwitch"}
	AllowSharedNodes bool `json:"allowSharedNodes,omitempty"`

	// ConfigMap holds the replication settings of ARCUS Enterprise. A change of them restarts the pods one at a time.
	// The open-source server has none, and the condition AtRisk then says that they are ignored.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=74,displayName="Settings of ARCUS Enterprise"
	ConfigMap *ConfigMapKey `json:"configMap,omitempty"`
}

// ConfigMapKey names a file in a ConfigMap of the same namespace.
type ConfigMapKey struct {
	// Name is the name of the ConfigMap.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=75,displayName="ConfigMap",xDescriptors={"urn:alm:descriptor:io.kubernetes:ConfigMap"}
	Name string `json:"name"`

	// Key is the file in it. The default is replication.config.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=76,displayName="Key",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Key string `json:"key,omitempty"`
}

// ReplicationGroup shows the roles in one group.
type ReplicationGroup struct {
	// Name is the name under which clients know the group.
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=51,displayName="Group",xDescriptors={"urn:alm:descriptor:text"}
	Name string `json:"name"`

	// Master is the pod that takes the group's writes.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=52,displayName="Master",xDescriptors={"urn:alm:descriptor:text"}
	Master string `json:"master,omitempty"`

	// Slaves are the pods that copy it.
	// +listType=atomic
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=53,displayName="Slaves"
	Slaves []string `json:"slaves,omitempty"`
}
