package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Migration says whether and how keys are handed over. Changing it restarts nothing.
type Migration struct {
	// Enabled fills a node before it joins, and has it hand its keys on before it leaves. For a moment after each
	// switch, a key that changed just before it can read its older value. With replication, keys move when the number of
	// groups changes, and there is no such moment. It does not apply to the groups of ARCUS Enterprise.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=31,displayName="Enabled",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:booleanSwitch"}
	Enabled bool `json:"enabled,omitempty"`

	// RateLimitKBPerSecond limits how fast keys are copied, in KB (2^10 bytes). With 0 there is no limit.
	// +kubebuilder:validation:Minimum=0
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=32,displayName="Rate limit (KB a second)",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number","urn:alm:descriptor:com.tectonic.ui:advanced"}
	RateLimitKBPerSecond int32 `json:"rateLimitKBPerSecond,omitempty"`

	// TimeLimitSeconds is how long one node may take to copy. After that it joins or leaves without its keys. Replication
	// groups go on with the keys that they have copied by then. The default is 600.
	// +kubebuilder:validation:Minimum=5
	// +kubebuilder:validation:Maximum=3600
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=33,displayName="Time limit (seconds)",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number","urn:alm:descriptor:com.tectonic.ui:advanced"}
	TimeLimitSeconds int32 `json:"timeLimitSeconds,omitempty"`
}

// IsEnabled reports whether keys are to be handed over. The receiver may be nil.
func (m *Migration) IsEnabled() bool {
	return m != nil && m.Enabled
}

// MigrationStatus shows the hand-over that is under way, or else the last one.
type MigrationStatus struct {
	// Pod is the one that joins or leaves. It is empty for a move between replication groups.
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=16,displayName="Pod",xDescriptors={"urn:alm:descriptor:text"}
	Pod string `json:"pod"`

	// FromGroups is the number of replication groups before a move.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=26,displayName="Groups before",xDescriptors={"urn:alm:descriptor:text"}
	FromGroups int32 `json:"fromGroups,omitempty"`

	// ToGroups is their number after it.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=27,displayName="Groups after",xDescriptors={"urn:alm:descriptor:text"}
	ToGroups int32 `json:"toGroups,omitempty"`

	// Direction is Join or Leave.
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=17,displayName="Direction",xDescriptors={"urn:alm:descriptor:text"}
	Direction string `json:"direction"`

	// Step is Waiting, Copying, CatchingUp, Switching, Verifying, Rechecking, Scrubbing or Purging, and in the end Done or Failed.
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=18,displayName="Step",xDescriptors={"urn:alm:descriptor:text"}
	Step string `json:"step"`

	// Percent is how much of the copying is done.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=19,displayName="Copied (percent)",xDescriptors={"urn:alm:descriptor:text"}
	Percent int32 `json:"percent"`

	// KeysMoved counts the copies that were written.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=20,displayName="Keys moved",xDescriptors={"urn:alm:descriptor:text"}
	KeysMoved int64 `json:"keysMoved"`

	// KeysSkipped counts the items that could not be copied faithfully, or were too cold for the room that is left.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=21,displayName="Keys skipped",xDescriptors={"urn:alm:descriptor:text"}
	KeysSkipped int64 `json:"keysSkipped"`

	// KeysInvalidated counts the copies that were deleted again, since they might have been out of date.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=22,displayName="Keys invalidated",xDescriptors={"urn:alm:descriptor:text"}
	KeysInvalidated int64 `json:"keysInvalidated"`

	// WindowMillis is how long after the switch an older value could be read.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=23,displayName="Window for old values (milliseconds)",xDescriptors={"urn:alm:descriptor:text"}
	WindowMillis int64 `json:"windowMillis,omitempty"`

	// Failure is why the hand-over was given up, or lacks keys.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=24,displayName="Failure",xDescriptors={"urn:alm:descriptor:text"}
	Failure string `json:"failure,omitempty"`

	// EndTime is when it ended.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=25,displayName="Ended",xDescriptors={"urn:alm:descriptor:text"}
	EndTime *metav1.Time `json:"endTime,omitempty"`
}
