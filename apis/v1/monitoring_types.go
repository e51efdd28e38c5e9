package v1

// Monitoring asks for a ServiceMonitor and a PrometheusRule, once the Prometheus Operator's CRDs are there. Changing it
// restarts nothing.
type Monitoring struct {
	// Enabled set to false removes both. Leaving it out means true.
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=81,displayName="Enabled",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:booleanSwitch"}
	Enabled *bool `json:"enabled,omitempty"`

	// Labels are added to both, for a Prometheus that selects by label.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="!['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/managed-by'].exists(k, k in self)",message="the operator sets app.kubernetes.io/name, instance and managed-by: remove them"
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=82,displayName="Labels"
	Labels map[string]string `json:"labels,omitempty"`

	// IntervalSeconds is the time between two scrapes. The default is that of Prometheus. The alerts need 120 or less.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=120
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=83,displayName="Scrape interval (seconds)",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number","urn:alm:descriptor:com.tectonic.ui:advanced"}
	IntervalSeconds int32 `json:"intervalSeconds,omitempty"`

	// DisabledAlerts are left out of the PrometheusRule, by name.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	// +listType=set
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=84,displayName="Disabled alerts",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:advanced"}
	DisabledAlerts []string `json:"disabledAlerts,omitempty"`
}

// IsEnabled reports whether the objects are wanted. The receiver may be nil.
func (m *Monitoring) IsEnabled() bool {
	return m != nil && (m.Enabled == nil || *m.Enabled)
}

// MemcachedMonitoring is the Monitoring of a cache.
type MemcachedMonitoring struct {
	Monitoring `json:",inline"`

	// MaxPrefixes is for how many key prefixes each node reports figures, the largest first. The default is none.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	// +operator-sdk:csv:customresourcedefinitions:type=spec,order=85,displayName="Key prefixes to report",xDescriptors={"urn:alm:descriptor:com.tectonic.ui:number"}
	MaxPrefixes int32 `json:"maxPrefixes,omitempty"`
}

// Common returns what both kinds have. The receiver may be nil, and then so is the result.
func (m *MemcachedMonitoring) Common() *Monitoring {
	if m == nil {
		return nil
	}
	return &m.Monitoring
}
