package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

type statusReport struct {
	Items []clusterStatus `json:"items"`
}

type clusterStatus struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Ready, Message, ReplicatedBy, Auth and Router are the operator's word. The rest is read now.
	Ready        string        `json:"ready"`
	Message      string        `json:"message,omitempty"`
	ReplicatedBy string        `json:"replicatedBy,omitempty"`
	Auth         *authStatus   `json:"auth,omitempty"`
	Router       *routerStatus `json:"router,omitempty"`
	Nodes        []nodeStatus  `json:"nodes"`
	// Error is why the ring is not known.
	Error string `json:"error,omitempty"`
}

type nodeStatus struct {
	// Pod is empty for a node that runs outside this resource, and for a vacancy.
	Pod     string  `json:"pod,omitempty"`
	Address string  `json:"address,omitempty"`
	Ready   bool    `json:"ready"`
	InRing  bool    `json:"inRing"`
	Share   float64 `json:"share"`
	Group   string  `json:"group,omitempty"`
	Role    string  `json:"role,omitempty"`
	// Sync is InSync, Syncing or OutOfSync for a member of a group whose agent answers.
	Sync string `json:"sync,omitempty"`
	// Vacant is true for the entry that keeps a group without members on the ring.
	Vacant bool `json:"vacant,omitempty"`
	// OwnsNoKeys is true in a group that is rightly out of the ring: it is yet to get keys, or has given them away.
	OwnsNoKeys bool `json:"ownsNoKeys,omitempty"`
	// Disagreement is where Kubernetes and ZooKeeper differ.
	Disagreement string `json:"disagreement,omitempty"`
}

func (p *plugin) statusCommand() *cobra.Command {
	var everywhere bool
	command := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show nodes, ring shares, roles and sync, and where Kubernetes and ZooKeeper disagree",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if everywhere && len(args) == 0 {
				p.namespace = ""
			}
			objects, err := p.findAll(command.Context(), args)
			if err != nil {
				return err
			}
			report := statusReport{Items: make([]clusterStatus, len(objects))}
			for i, object := range objects {
				if report.Items[i], err = p.statusOf(command.Context(), object); err != nil {
					return err
				}
			}
			return p.print(report)
		},
	}
	command.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "Without a name, show the resources of all namespaces.")
	return command
}

func (p *plugin) statusOf(ctx context.Context, object client.Object) (clusterStatus, error) {
	s := clusterStatus{Kind: kindOf(object), Namespace: object.GetNamespace(), Name: object.GetName(), Nodes: []nodeStatus{}}
	switch object := object.(type) {
	case *arcusv1.ArcusMemcached:
		observed, err := fleet.Read(ctx, p.client, resources.MemcachedWorkload(object))
		if err != nil {
			return s, err
		}
		if observed.Grouped {
			observed.AskAgents(ctx, p.pods, (*fleet.Pod).Running)
			s.ReplicatedBy = object.Status.ReplicatedBy
		}
		ring, handovers, ringErr := p.readRingAndOwners(ctx, object)
		s.Ready, s.Message, s.Nodes = object.Status.Ready, object.Status.Message, compare(object, observed, ring, handovers)
		if s.Auth, s.Router = authStatusOf(object), routerStatusOf(object); ringErr != nil {
			s.Error = ringErr.Error()
			for i := range s.Nodes {
				s.Nodes[i].Disagreement = ""
			}
		}
	case *arcusv1.ArcusZookeeper:
		observed, err := fleet.Read(ctx, p.client, resources.ZookeeperWorkload(object.Name, object.Namespace))
		if err != nil {
			return s, err
		}
		observed.AskAgents(ctx, p.pods, (*fleet.Pod).Running)
		s.Ready, s.Message = object.Status.Ready, object.Status.Message
		for _, pod := range observed.Pods {
			s.Nodes = append(s.Nodes, memberStatus(pod))
		}
	}
	return s, nil
}

func memberStatus(pod *fleet.Pod) nodeStatus {
	node := nodeStatus{Pod: pod.Name, Address: pod.IPv4(), Ready: pod.Ready()}
	if pod.Agent != nil {
		node.Role = string(pod.Agent.Member.Role)
	}
	if node.Ready && node.Role == "" {
		node.Disagreement = "Ready, but it reports no role"
	}
	return node
}

// compare lists each pod, and then each entry that is no pod's.
func compare(cache *arcusv1.ArcusMemcached, observed *fleet.Fleet, ring []registry.Entry, handovers registry.Handovers) []nodeStatus {
	shares, unmatched, nodes := registry.NewLocator(ring).Shares(), slices.Clone(ring), []nodeStatus{}
	listed := func(entry registry.Entry) nodeStatus {
		if entry.IsVacancy() {
			return nodeStatus{InRing: true, Share: shares[entry.Shard()], Group: entry.Group(), Vacant: true}
		}
		return nodeStatus{
			Pod: podOf(cache, entry), Address: entry.Address(), InRing: true, Share: shares[entry.Shard()], Group: entry.Group(), Role: string(entry.Role()),
		}
	}
	for _, pod := range observed.Pods {
		node := nodeStatus{Address: pod.CacheAddress()}
		if i := slices.IndexFunc(unmatched, pod.IsListedAs); i >= 0 {
			node, unmatched = listed(unmatched[i]), slices.Delete(unmatched, i, i+1)
		}
		if cache.Spec.Replication != nil {
			node.Group, node.Sync = pod.Object.Labels[resources.GroupLabel], syncOf(pod.Agent)
			if node.OwnsNoKeys = ownsNoKeys(observed, pod, ring, handovers); node.OwnsNoKeys && node.Sync == inSync {
				node.Role = string(pod.Agent.Role)
			}
		}
		switch node.Pod, node.Ready = pod.Name, pod.Ready(); {
		case node.Ready && !node.InRing && !node.OwnsNoKeys:
			node.Disagreement = "Ready, but not in the ring"
		case node.InRing && pod.Terminating():
			node.Disagreement = "in the ring, but terminating"
		case node.InRing && !node.Ready:
			node.Disagreement = "in the ring, but not Ready"
		}
		nodes = append(nodes, node)
	}
	for _, entry := range unmatched {
		node := listed(entry)
		if node.Pod != "" {
			node.Disagreement = "in the ring, but no pod has this address"
		}
		nodes = append(nodes, node)
	}
	return nodes
}

const inSync = "InSync"

func syncOf(agent *agentapi.Status) string {
	switch {
	case agent == nil:
		return ""
	case agent.Phase == agentapi.Joined:
		return inSync
	case agent.Phase == agentapi.Syncing:
		return "Syncing"
	}
	return "OutOfSync"
}

func (r statusReport) printText(out io.Writer) {
	if len(r.Items) == 0 {
		printRow(out, "No caches or ensembles found.")
	}
	for i, s := range r.Items {
		if i > 0 {
			fmt.Fprintln(out)
		}
		printRow(out, strings.TrimSpace(fmt.Sprintf("%s %s/%s %s %s", s.Kind, s.Namespace, s.Name, s.Ready, s.Message)))
		if s.Error != "" {
			printRow(out, "The ring is not known: "+s.Error)
		}
		if s.ReplicatedBy != "" {
			printRow(out, "Replicated by the "+strings.ToLower(s.ReplicatedBy))
		}
		if s.printNodes(out); s.Router != nil {
			s.Router.printText(out)
		}
		if s.Auth != nil {
			s.Auth.printText(out)
		}
	}
}

// printNodes has a column for sync only where there are groups.
func (s clusterStatus) printNodes(out io.Writer) {
	grouped := slices.ContainsFunc(s.Nodes, func(node nodeStatus) bool { return node.Group != "" })
	row := func(pod, address, ready, share, role, sync, disagreement string) {
		if grouped {
			printRow(out, pod, address, ready, share, role, sync, disagreement)
		} else {
			printRow(out, pod, address, ready, share, role, disagreement)
		}
	}
	row("POD", "ADDRESS", "READY", "SHARE", "ROLE", "SYNC", "DISAGREEMENT")
	for _, node := range s.Nodes {
		pod, ready, share := node.Pod, fmt.Sprint(node.Ready), ""
		switch {
		case node.Vacant:
			pod, ready = "(vacant)", ""
		case pod == "":
			pod, ready = "(outside)", ""
		}
		if node.InRing {
			share = percent(node.Share)
		} else if node.OwnsNoKeys {
			share = "(no keys)"
		}
		row(pod, node.Address, ready, share, strings.TrimSpace(node.Group+" "+strings.ToLower(node.Role)), node.Sync, node.Disagreement)
	}
}
