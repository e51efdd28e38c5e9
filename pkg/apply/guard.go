package apply

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/arcus-operator/arcus-operator/pkg/status"
)

// Guard is the client of one pass. Before the first write it makes sure that the pass works for the resource as it is now.
// A cache can be minutes behind, and an old spec would bring back what a newer one has removed.
type Guard struct {
	client.Client
	Fresh client.Reader
	Owner client.Object

	checked bool
	verdict error
}

// Check returns status.ErrRetry if the resource has changed since it was read. It asks only once.
func (g *Guard) Check(ctx context.Context) error {
	if g.checked {
		return g.verdict
	}
	kind, err := g.GroupVersionKindFor(g.Owner)
	current := &metav1.PartialObjectMetadata{}
	if current.SetGroupVersionKind(kind); err == nil {
		err = g.Fresh.Get(ctx, client.ObjectKeyFromObject(g.Owner), current)
	}
	if g.checked = true; err != nil || current.ResourceVersion != g.Owner.GetResourceVersion() {
		g.verdict = cmp.Or(client.IgnoreNotFound(err), status.ErrRetry)
	}
	return g.verdict
}

// Create implements client.Writer.
func (g *Guard) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	if err := g.Check(ctx); err != nil {
		return err
	}
	return g.Client.Create(ctx, object, options...)
}

// Update implements client.Writer.
func (g *Guard) Update(ctx context.Context, object client.Object, options ...client.UpdateOption) error {
	if err := g.Check(ctx); err != nil {
		return err
	}
	return g.Client.Update(ctx, object, options...)
}

// Patch implements client.Writer.
func (g *Guard) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	if err := g.Check(ctx); err != nil {
		return err
	}
	return g.Client.Patch(ctx, object, patch, options...)
}

// Delete implements client.Writer.
func (g *Guard) Delete(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	if err := g.Check(ctx); err != nil {
		return err
	}
	return g.Client.Delete(ctx, object, options...)
}
