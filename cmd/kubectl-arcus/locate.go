package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/arcus-operator/arcus-operator/pkg/registry"
)

type location struct {
	Key   string `json:"key"`
	Group string `json:"group,omitempty"`
	// Nodes holds the owner, and after it the slaves of its group.
	Nodes []holder `json:"nodes"`
}

type holder struct {
	Pod     string `json:"pod,omitempty"`
	Address string `json:"address"`
	Role    string `json:"role,omitempty"`
}

func (p *plugin) locateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "locate [NAME] KEY",
		Short: "Show the node that owns a key",
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			name, key := args[:len(args)-1], args[len(args)-1]
			if key == "" || strings.ContainsAny(key, " \r\n") {
				return errors.New("KEY cannot be empty or hold a space or line break")
			}
			cache, err := p.findCache(command.Context(), name)
			if err != nil {
				return err
			}
			ring, err := p.readRing(command.Context(), cache)
			if err != nil {
				return err
			}
			if len(ring) == 0 {
				return fmt.Errorf("no node of %s is in the ring", cache.Name)
			}
			found, shard := location{Key: key}, registry.NewLocator(ring).Owner(key)
			for _, entry := range ring { // They are sorted, and M comes before S.
				if entry.Shard() == shard && entry.IsVacancy() {
					return fmt.Errorf("the key belongs to group %s, which has no member: \"kubectl arcus status\" says why", shard)
				}
				if entry.Shard() == shard {
					found.Group, found.Nodes = entry.Group(), append(found.Nodes, holder{podOf(cache, entry), entry.Address(), string(entry.Role())})
				}
			}
			return p.print(found)
		},
	}
}

func (l location) printText(out io.Writer) {
	printRow(out, "POD", "ADDRESS", "ROLE")
	for _, node := range l.Nodes {
		printRow(out, node.Pod, node.Address, strings.TrimSpace(l.Group+" "+strings.ToLower(node.Role)))
	}
}
