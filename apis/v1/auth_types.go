package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AppUser is the user whose credentials are in the binding. It exists whether or not spec.auth.users lists it.
const AppUser = "app"

// Auth says who may use a cache.
type Auth struct {
	// Enabled makes clients log in, and closes the cache's znodes to others. The user "app" gets a generated password, which
	// is in the binding's Secret. Switching it on or off for a running cache restarts the pods one at a time.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=161,displayName="Enabled",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:booleanSwitch"}
	Enabled bool `json:"enabled,omitempty"`

	// AllowAnonymous makes the users, but goes on giving every right to clients that do not log in. It lets the applications
	// of a running cache get their credentials first.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=162,displayName="Still allow anonymous clients",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:booleanSwitch","urn:alm:descriptor:com.tectonic.ui:advanced"}
	AllowAnonymous bool `json:"allowAnonymous,omitempty"`

	// Users adds users, or adjusts "app". A change reaches the nodes while they run.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=163,displayName="Users"
	Users []User `json:"users,omitempty"`

	// Rotation is any text, such as a date. Each new value replaces all credentials that the operator has generated.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=170,displayName="Rotation",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text","urn:alm:descriptor:com.tectonic.ui:advanced"}
	Rotation string `json:"rotation,omitempty"`

	// OverlapSeconds is how long former credentials stay good once the new ones are in their Secret. A change also applies to those
	// that were replaced before. The default is 86400.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=31536000
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=171,displayName="Overlap (seconds)",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number","urn:alm:descriptor:com.tectonic.ui:advanced"}
	OverlapSeconds *int32 `json:"overlapSeconds,omitempty"`

	// RevocationSeconds is how long a connection may keep rights that have been taken away. The ARCUS server cannot end one, so its pod
	// is then restarted. In a replicated cache the rights end at once. The default is 600.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=31536000
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=172,displayName="Time to revoke (seconds)",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number","urn:alm:descriptor:com.tectonic.ui:advanced"}
	RevocationSeconds *int32 `json:"revocationSeconds,omitempty"`

	// ZookeeperSecretName names a Secret with the username and password that this cache is to use in ZooKeeper's digest scheme.
	// Without it they are generated.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=173,displayName="Credentials for ZooKeeper",xDescriptors={"urn:alm:descriptor:io.kubernetes:Secret","urn:alm:descriptor:com.tectonic.ui:advanced"}
	ZookeeperSecretName string `json:"zookeeperSecretName,omitempty"`
}

// IsEnabled reports whether the cache is to have users. The receiver may be nil.
func (a *Auth) IsEnabled() bool {
	return a != nil && a.Enabled
}

// User is somebody who may log in.
//
// +kubebuilder:validation:XValidation:rule="!has(self.rotation) || !has(self.secretName)",message="is for a generated password: remove it, and change the Secret that secretName names",fieldPath=".rotation"
// +kubebuilder:validation:XValidation:rule="!has(self.passwordKey) || has(self.secretName)",message="needs secretName: set that, or remove this",fieldPath=".passwordKey"
type User struct {
	// Name has up to 24 letters, digits, '-', '_' and '.'. A generated login adds a number to it after each rotation, as in app~2.
	// +kubebuilder:validation:MaxLength=24
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z0-9][-_.A-Za-z0-9]*$')",message="must start with a letter or digit, and have only A-Z, a-z, 0-9, '-', '_' and '.'"
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=164,displayName="Name",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Name string `json:"name"`

	// Permissions are kv, list, set, map and btree for the item types, attr for lifetimes and other attributes, scan, flush and admin.
	// Without any, the user gets the five item types.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=165,displayName="Permissions"
	Permissions []Permission `json:"permissions,omitempty"`

	// SecretName names a Secret of the same namespace with the password. If that has a key "username", its value is the name to
	// log in with. Without a Secret, the operator generates one.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=166,displayName="Own Secret",xDescriptors={"urn:alm:descriptor:io.kubernetes:Secret"}
	SecretName string `json:"secretName,omitempty"`

	// PasswordKey is the key of the password in that Secret. The default is password.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=167,displayName="Key of the password",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	PasswordKey string `json:"passwordKey,omitempty"`

	// Rotation is like spec.auth.rotation, for this user alone.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=168,displayName="Rotation",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Rotation string `json:"rotation,omitempty"`
}

// Permission lets a user send one class of commands.
//
// +kubebuilder:validation:Enum=kv;list;set;map;btree;attr;scan;flush;admin
type Permission string

// UserStatus shows one user. It holds no password.
type UserStatus struct {
	// Name is that of the spec.
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=61,displayName="User",xDescriptors={"urn:alm:descriptor:text"}
	Name string `json:"name"`

	// Username is the name to log in with now.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=62,displayName="Logs in as",xDescriptors={"urn:alm:descriptor:text"}
	Username string `json:"username,omitempty"`

	// SecretName is the Secret with the password.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=63,displayName="Secret",xDescriptors={"urn:alm:descriptor:io.kubernetes:Secret"}
	SecretName string `json:"secretName,omitempty"`

	// InEffect is true when every node knows the user as the spec and that Secret have it.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=64,displayName="In effect",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:hidden"}
	InEffect bool `json:"inEffect"`

	// FormerUntil is when the credentials that were last replaced stop working.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=65,displayName="Former credentials good until",xDescriptors={"urn:alm:descriptor:text"}
	FormerUntil *metav1.Time `json:"formerUntil,omitempty"`

	// Message says what is wrong with the user's Secret, or what to know about it.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=status,order=66,displayName="Message",xDescriptors={"urn:alm:descriptor:text"}
	Message string `json:"message,omitempty"`
}
