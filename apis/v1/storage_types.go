package v1

import "k8s.io/apimachinery/pkg/api/resource"

// VolumeFate says what happens to volumes when their ensemble is deleted.
// +kubebuilder:validation:Enum=Retain;Delete
type VolumeFate string

// The fates of a volume.
const (
	RetainVolumes VolumeFate = "Retain"
	DeleteVolumes VolumeFate = "Delete"
)

// Storage describes the volume of a ZooKeeper member.
//
// +kubebuilder:validation:XValidation:rule="(has(self.storageClassName) ? self.storageClassName : '-') == (has(oldSelf.storageClassName) ? oldSelf.storageClassName : '-')",message="cannot be changed: restore a backup into a new ArcusZookeeper",fieldPath=".storageClassName"
// +kubebuilder:validation:XValidation:rule="(has(self.ephemeral) && self.ephemeral) == (has(oldSelf.ephemeral) && oldSelf.ephemeral)",message="cannot be changed: restore a backup into a new ArcusZookeeper",fieldPath=".ephemeral"
type Storage struct {
	// Size can grow, where the StorageClass allows it. It can be lowered only as far as status.volumeSize.
	// +kubebuilder:default="1Gi"
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('128Mi')) >= 0",message="must be at least 128Mi, with a unit such as Mi or Gi",messageExpression="'must be at least 128Mi, with a unit such as Mi or Gi%s'.format([type(self) == int ? (self < 1 || self > 9999 ? '' : ': did you mean %d%s?'.format([self, self < 128 ? 'Gi' : 'Mi'])) : self.matches('^([0-9.]{1,4} ?(?i:gi?b?)|[1-9][0-9]?m?)$') ? ': did you mean %sGi?'.format([self.find('^[0-9.]+')]) : self.matches('^(?i)[0-9]{3,4} ?(mi?b?)?$') && !self.endsWith('Mi') ? ': did you mean %sMi?'.format([self.find('^[0-9]+')]) : ''])"
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=11,displayName="Volume size",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Size *resource.Quantity `json:"size,omitempty"`

	// StorageClassName defaults to the cluster's default class, and cannot be changed.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=12,displayName="Storage class",xDescriptors={"urn:alm:descriptor:io.kubernetes:storage.k8s.io:v1:StorageClass"}
	StorageClassName *string `json:"storageClassName,omitempty"`

	// OnDelete says whether the volumes outlive this resource. One of the same name starts from kept volumes.
	// +kubebuilder:default=Retain
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=13,displayName="Volumes on delete",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:select:Retain","urn:alm:descriptor:com.tectonic.ui:select:Delete"}
	OnDelete VolumeFate `json:"onDelete,omitempty"`

	// Ephemeral keeps the data only as long as the pods, for trials. An ensemble that loses most of its pods
	// at once carries on with what is left, or empty. It cannot be changed.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=14,displayName="No volumes",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:booleanSwitch","urn:alm:descriptor:com.tectonic.ui:advanced"}
	Ephemeral bool `json:"ephemeral,omitempty"`
}
