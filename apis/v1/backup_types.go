package v1

// Backup says when and where an ensemble is saved.
//
// +kubebuilder:validation:XValidation:rule="has(self.claimName) || has(self.s3)",message="backups need a place: set claimName, s3 or both",fieldPath=".claimName"
type Backup struct {
	// Schedule is a cron expression, such as "0 3 * * *" or "@hourly".
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^\s*(@[a-z]+( \w+)?|[-*?,/\w]+(\s+[-*?,/\w]+){4})\s*$')`,message="must be five cron fields, such as '0 3 * * *', or a name such as '@hourly'; a time zone goes into timeZone"
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=21,displayName="Schedule",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Schedule string `json:"schedule"`

	// TimeZone is that of the schedule, such as Asia/Seoul. If it is left out, it is that of Kubernetes's controller
	// manager, which is usually UTC.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Z][-+/_0-9A-Za-z]*$') && self != 'Local' && timestamp(0).getHours(self) >= 0",message="must be a name from the tz database, such as Asia/Seoul or UTC"
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=22,displayName="Time zone",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	TimeZone string `json:"timeZone,omitempty"`

	// ClaimName names a PersistentVolumeClaim that receives the files.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=23,displayName="Claim",xDescriptors={"urn:alm:descriptor:io.kubernetes:PersistentVolumeClaim"}
	ClaimName string `json:"claimName,omitempty"`

	// S3 is a bucket that receives the files, each as PREFIX/NAMESPACE/NAME-TIME.zkbackup.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=25,displayName="S3 bucket"
	S3 *S3Bucket `json:"s3,omitempty"`

	// Keep is how many backups are kept in each place. The default is 7.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=24,displayName="Backups to keep",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number"}
	Keep int32 `json:"keep,omitempty"`
}

// Restore names a backup.
//
// +kubebuilder:validation:XValidation:rule="has(self.claimName) != has(self.s3)",message="a restore reads from one place: set either claimName or s3",fieldPath=".claimName"
type Restore struct {
	// ClaimName names the PersistentVolumeClaim that holds it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=31,displayName="Claim",xDescriptors={"urn:alm:descriptor:io.kubernetes:PersistentVolumeClaim"}
	ClaimName string `json:"claimName,omitempty"`

	// S3 is the bucket that holds it, as spec.backup.s3 named it.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=32,displayName="S3 bucket"
	S3 *S3Bucket `json:"s3,omitempty"`

	// File is the backup's name as "kubectl arcus backup" lists it. Without its time and ending, it means the newest of that
	// ensemble. If it is left out, all backups have to be of one ensemble, and the newest is taken.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=33,displayName="File",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	File string `json:"file,omitempty"`
}

// S3Bucket is a bucket on Amazon S3, or on any server with the same interface.
type S3Bucket struct {
	// Endpoint is the server, such as https://s3.ap-northeast-2.amazonaws.com. Without a scheme it is reached over HTTPS.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^(?i)\s*(https?://)?([-.\w]+|\[[:0-9a-f]+\])(:[0-9]{1,5})?/?\s*$')`,message="must be [https://]HOST[:PORT] and no more: the bucket, prefix and credentials have fields of their own"
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=34,displayName="Endpoint",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Endpoint string `json:"endpoint"`

	// Bucket is the name of a bucket that exists.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[0-9A-Za-z][-.\w]+[0-9A-Za-z]$')`,message="must be the bucket's name alone, of 3 characters or more: leave out s3://, and put a folder into prefix"
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=35,displayName="Bucket",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Bucket string `json:"bucket"`

	// Prefix is a folder in the bucket. Give each Kubernetes cluster its own.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=36,displayName="Prefix",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Prefix string `json:"prefix,omitempty"`

	// Region is the bucket's. If it is left out, the server is asked.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=37,displayName="Region",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Region string `json:"region,omitempty"`

	// CredentialsSecretName names a Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and perhaps
	// AWS_SESSION_TOKEN.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=38,displayName="Credentials",xDescriptors={"urn:alm:descriptor:io.kubernetes:Secret"}
	CredentialsSecretName string `json:"credentialsSecretName"`

	// CA holds the certificates of a private authority, which is trusted beside the public ones.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=39,displayName="Private CA",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:advanced"}
	CA *CABundle `json:"ca,omitempty"`
}

// CABundle says where certificates in PEM form are.
//
// +kubebuilder:validation:XValidation:rule="has(self.configMapName) != has(self.secretName)",message="set either configMapName or secretName"
type CABundle struct {
	// ConfigMapName names a ConfigMap that holds them.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=40,displayName="ConfigMap",xDescriptors={"urn:alm:descriptor:io.kubernetes:ConfigMap"}
	ConfigMapName string `json:"configMapName,omitempty"`

	// SecretName names a Secret that holds them.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=41,displayName="Secret",xDescriptors={"urn:alm:descriptor:io.kubernetes:Secret"}
	SecretName string `json:"secretName,omitempty"`

	// Key is where they are in it. The default is ca.crt.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=42,displayName="Key",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:text"}
	Key string `json:"key,omitempty"`
}
