package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/fleet"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
)

const ringInterval = 100 * time.Millisecond

type switchover struct {
	Group string `json:"group"`
	// From and To are the pods of the old master and the new.
	From string `json:"from"`
	To   string `json:"to"`
}

func (s switchover) printText(out io.Writer) {
	printRow(out, fmt.Sprintf("The master of group %s has moved from %s to %s", s.Group, s.From, s.To))
}

func (p *plugin) switchoverCommand() *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "switchover [NAME] GROUP|POD",
		Short: "Have a master hand its role to a slave",
		Long:  "Have a master hand its role to a slave, and wait until the ring shows that. Name the group, such as g0, or the pod of its master.",
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if timeout <= 0 {
				return errors.New("--timeout must be a positive duration such as 30s")
			}
			cache, err := p.findCache(command.Context(), args[:len(args)-1])
			if err != nil {
				return err
			}
			if cache.Spec.Replication == nil {
				return fmt.Errorf("%s has no masters, because it was created without spec.replication", cache.Name)
			}
			if cache.Spec.Replication.NodesPerGroup == 1 {
				return fmt.Errorf("%s has no slaves to take over, because spec.replication.nodesPerGroup is 1", cache.Name)
			}
			done, err := p.switchOver(command.Context(), cache, args[len(args)-1], timeout)
			if err != nil {
				return err
			}
			return p.print(done)
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 30*time.Second, "How long to wait for the ring to show the new master.")
	return command
}

func (p *plugin) switchOver(ctx context.Context, cache *arcusv1.ArcusMemcached, target string, timeout time.Duration) (done switchover, err error) {
	observed, err := fleet.Read(ctx, p.client, resources.MemcachedWorkload(cache))
	if err != nil {
		return done, err
	}
	group, members, err := groupOf(observed, target)
	if err != nil {
		return done, err
	}
	observed.AskAgents(ctx, p.pods, func(pod *fleet.Pod) bool { return pod.Running() && slices.Contains(members, pod) })
	service, err := p.openCurrentService(ctx, cache)
	if err != nil {
		return done, err
	}
	defer service.Session.Close()
	ring, err := service.Ring(ctx)
	if err != nil {
		return done, err
	}
	if owners, err := service.Handovers(ctx); err == nil && ownsNoKeys(observed, members[0], ring, owners) {
		return done, fmt.Errorf("group %s owns no keys, so it has no master in the ring: it is being added or removed", group)
	}
	master, err := masterToMove(group, members, ring, target)
	if err != nil {
		return done, err
	}

	conn, err := p.dialNode(ctx, cache, master.Object)
	if err != nil {
		return done, err
	}
	defer conn.Close()
	// Without a reply the roles may have changed all the same, which the ring shows.
	unanswered := conn.SwitchOver(ctx)
	if refusal, refused := errors.AsType[*arcus.ReplyError](unanswered); refused {
		return done, fmt.Errorf("pod %s refuses to switch over: %q", master.Name, refusal.Reply)
	}

	done = switchover{Group: group, From: master.Name}
	err = wait.PollUntilContextTimeout(ctx, ringInterval, timeout, true, func(ctx context.Context) (bool, error) {
		ring, err := service.Ring(ctx)
		masters := listedAs(agentapi.Master, members, ring)
		if len(masters) == 1 && masters[0] != master {
			done.To = masters[0].Name
		}
		return done.To != "", err
	})
	if err != nil {
		return done, fmt.Errorf("the ring shows no new master of group %s (%w): see \"kubectl arcus status\" and the log of pod %s",
			group, cmp.Or(unanswered, err), master.Name)
	}
	return done, nil
}

// groupOf returns the group that has the given name, or a pod of that name.
func groupOf(observed *fleet.Fleet, target string) (name string, members []*fleet.Pod, err error) {
	groups := map[string][]*fleet.Pod{}
	for _, pod := range observed.Pods {
		number, _ := observed.Seat(pod.Ordinal)
		group := resources.GroupName(number)
		if groups[group] = append(groups[group], pod); target == group || target == pod.Name {
			name = group
		}
	}
	if name == "" {
		return "", nil, fmt.Errorf("%s has no group or pod %q: \"kubectl arcus status\" lists them", observed.Instance, target)
	}
	return name, groups[name], nil
}

// masterToMove refuses a switchover that would fail, or lose keys.
func masterToMove(group string, members []*fleet.Pod, ring []registry.Entry, target string) (*fleet.Pod, error) {
	masters, slaves := listedAs(agentapi.Master, members, ring), listedAs(agentapi.Slave, members, ring)
	switch {
	case len(masters) != 1:
		return nil, fmt.Errorf("group %s has no master to move: \"kubectl arcus status\" says why", group)
	case target != group && target != masters[0].Name:
		return nil, fmt.Errorf("pod %s is not the master of group %s: that is %s", target, group, masters[0].Name)
	case len(slaves) == 0:
		return nil, fmt.Errorf("group %s has no slave in sync to take over: wait until one is Ready", group)
	}
	// ARCUS Enterprise lists a slave while it still copies, and may choose that one.
	for _, slave := range slaves {
		if slave.Agent == nil && !slave.Ready() || slave.Agent != nil && slave.Agent.Phase != agentapi.Joined {
			return nil, fmt.Errorf("pod %s is not in sync, and could be chosen to take over: wait until it is Ready", slave.Name)
		}
	}
	return masters[0], nil
}

func listedAs(role agentapi.Role, pods []*fleet.Pod, ring []registry.Entry) []*fleet.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *fleet.Pod) bool {
		return !slices.ContainsFunc(ring, func(entry registry.Entry) bool { return entry.Role() == role && pod.IsListedAs(entry) })
	})
}
