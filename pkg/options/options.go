// Package options reads the operator's flags and environment.
package options

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	defaultMemcachedImage = "docker.io/jam2in/arcus-memcached:1.16.1"
	// A patch release: "3.9" moves, and a node may hold it as 3.9.3, which can lose data (ZOOKEEPER-4925).
	defaultZookeeperImage = "docker.io/library/zookeeper:3.9.4"
)

// Options are the operator's settings.
type Options struct {
	// Namespaces is empty to watch all.
	Namespaces []string
	PodName    string
	// OperatorName names the leader election's Lease.
	OperatorName string
	LeaderElect  bool
	// OperatorCondition names the object through which OLM is told when not to upgrade. OLM sets it.
	OperatorCondition string

	MetricsAddress string
	MetricsCertDir string
	ProbeAddress   string

	AgentImage     string
	MemcachedImage string
	ZookeeperImage string
	ClusterDomain  string

	AllowedServers zookeeper.Allowlist
	CleanupTimeout time.Duration
}

// Parse adds the operator's flags to flags, and reads args and the environment.
func Parse(flags *flag.FlagSet, args []string, getenv func(string) string) (*Options, error) {
	o := &Options{
		PodName:           getenv("POD_NAME"),
		OperatorName:      cmp.Or(getenv("OPERATOR_NAME"), "arcus-operator"),
		OperatorCondition: getenv("OPERATOR_CONDITION_NAME"),
		MemcachedImage:    cmp.Or(getenv("RELATED_IMAGE_ARCUS_MEMCACHED"), defaultMemcachedImage),
		ZookeeperImage:    cmp.Or(getenv("RELATED_IMAGE_ZOOKEEPER"), defaultZookeeperImage),
	}
	flags.BoolVar(&o.LeaderElect, "leader-elect", true,
		"Elect one leader among the replicas. Outside a cluster there is no election.")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", ":8443",
		"Where to serve metrics over HTTPS to authorized callers; 0 serves none.")
	flags.StringVar(&o.MetricsCertDir, "metrics-cert-dir", "",
		"Folder with tls.crt and tls.key for the metrics server. The default is a self-signed certificate.")
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", ":8081",
		"Where to serve /healthz and /readyz; 0 serves none.")
	flags.StringVar(&o.AgentImage, "agent-image", getenv("RELATED_IMAGE_ARCUS_AGENT"),
		"Image from which pods copy the agent. The default is the image of the pod that POD_NAME names.")
	flags.StringVar(&o.ClusterDomain, "cluster-domain", "",
		"DNS domain of the cluster. The default is to detect it.")
	flags.Var(&o.AllowedServers, "allowed-zookeeper-servers",
		"Comma-separated host[:port] patterns, with * for any text, that zookeeperServers may name. The default allows all.")
	flags.DurationVar(&o.CleanupTimeout, "cleanup-timeout", 2*time.Minute,
		"How long to try to remove znodes from an unreachable ensemble before giving up.")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q: see --help", flags.Arg(0))
	}

	for namespace := range strings.SplitSeq(getenv("WATCH_NAMESPACE"), ",") {
		if namespace = strings.TrimSpace(namespace); namespace != "" && !slices.Contains(o.Namespaces, namespace) {
			o.Namespaces = append(o.Namespaces, namespace)
		}
	}
	o.ClusterDomain = strings.Trim(o.ClusterDomain, ".")
	return o, o.check()
}

func (o *Options) check() error {
	for _, namespace := range o.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("WATCH_NAMESPACE: %q is not a namespace: give names separated by commas, or nothing for all", namespace)
		}
	}
	if len(validation.IsDNS1123Subdomain(o.OperatorName)) > 0 {
		return fmt.Errorf("OPERATOR_NAME: %q cannot name a Lease: use lower-case letters, digits and '-'", o.OperatorName)
	}
	if o.ClusterDomain != "" && len(validation.IsDNS1123Subdomain(o.ClusterDomain)) > 0 {
		return fmt.Errorf("--cluster-domain: %q is not a DNS name such as cluster.local", o.ClusterDomain)
	}
	if o.CleanupTimeout <= 0 {
		return fmt.Errorf("--cleanup-timeout: %s is not a positive duration such as 2m", o.CleanupTimeout)
	}
	return nil
}
