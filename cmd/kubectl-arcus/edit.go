package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
)

// outcome is what was done to a resource.
type outcome struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Result    string `json:"result"`
	// Kept lists the znodes that a cleanup left for others.
	Kept []string `json:"kept,omitempty"`
}

func outcomeOf(object client.Object, result string) outcome {
	return outcome{Kind: kindOf(object), Namespace: object.GetNamespace(), Name: object.GetName(), Result: result}
}

func (o outcome) printText(out io.Writer) {
	printRow(out, fmt.Sprintf("%s %s/%s %s", o.Kind, o.Namespace, o.Name, o.Result))
	for _, znode := range o.Kept {
		printRow(out, "Kept "+znode+", which clients or other nodes still use")
	}
}

func (p *plugin) restartCommand() *cobra.Command {
	return p.editCommand("restart", "Restart the pods one at a time, as an update would", "restarting", func(object client.Object) (string, error) {
		if isPaused(object) {
			return "", errPaused(object)
		}
		// The name is the one that "kubectl rollout restart" uses, which GitOps tools know.
		return fmt.Sprintf(`{"pod":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}`, time.Now().Format(time.RFC3339Nano)), nil
	})
}

func (p *plugin) pauseCommand() *cobra.Command {
	return p.editCommand("pause", "Have the operator change nothing but the status", "paused",
		func(client.Object) (string, error) { return `{"paused":true}`, nil })
}

func (p *plugin) resumeCommand() *cobra.Command {
	return p.editCommand("resume", "Undo pause", "resumed", func(client.Object) (string, error) { return `{"paused":null}`, nil })
}

func (p *plugin) editCommand(verb, help, result string, specPatch func(client.Object) (string, error)) *cobra.Command {
	return &cobra.Command{
		Use:   verb + " [NAME]",
		Short: help,
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			object, err := p.find(command.Context(), args)
			if err != nil {
				return err
			}
			patch, err := specPatch(object)
			if err != nil {
				return err
			}
			if err := p.client.Patch(command.Context(), object, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+patch+`}`))); err != nil {
				return err
			}
			return p.print(outcomeOf(object, result))
		},
	}
}

func errPaused(object client.Object) error {
	return fmt.Errorf("%s is paused: run \"kubectl arcus resume\" first", object.GetName())
}

func isPaused(object client.Object) bool {
	switch object := object.(type) {
	case *arcusv1.ArcusMemcached:
		return object.Spec.Paused
	case *arcusv1.ArcusZookeeper:
		return object.Spec.Paused
	}
	return false
}
