package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	arcusv1 "github.com/arcus-operator/arcus-operator/apis/v1"
	"github.com/arcus-operator/arcus-operator/pkg/registry"
	"github.com/arcus-operator/arcus-operator/pkg/resources"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

func TestOnlyAServiceCodeThatNobodyUsesIsTakenOver(t *testing.T) {
	const ensemble, step, never = "zk.infra.svc:2181", "jam2in.com/take-over-from=old/test", "wait until that one is gone"
	idle, serving := registry.Holder{Owner: "ArcusMemcached old/test"}, registry.Holder{Owner: "ArcusMemcached old/test", Serving: true}
	on := func(address string) *arcusv1.ArcusMemcached {
		return &arcusv1.ArcusMemcached{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{arcusv1.RegisteredAnnotation: address}}}
	}
	for name, test := range map[string]struct {
		holder           Holder
		external         bool
		annotation, want string
	}{
		"it is gone":                        {holder: Holder{Holder: idle, Gone: true}},
		"it may be in another cluster":      {holder: Holder{Holder: idle, Gone: true}, external: true, want: step},
		"the user knows better":             {holder: Holder{Holder: idle, Gone: true}, external: true, annotation: " old/test"},
		"the user meant another":            {holder: Holder{Holder: idle, Gone: true}, external: true, annotation: "true", want: step},
		"its namespace cannot be read":      {holder: Holder{Holder: idle}, want: step},
		"it lives on where it was saved":    {holder: Holder{Holder: idle, Resource: on("other:2181")}, want: step},
		"it is scaled to zero":              {holder: Holder{Holder: idle, Resource: on(ensemble)}, annotation: "old/test", want: never},
		"its nodes have outlived the owner": {holder: Holder{Holder: serving, Gone: true}, annotation: "old/test", want: never},
	} {
		cache := &arcusv1.ArcusMemcached{ObjectMeta: metav1.ObjectMeta{Name: "test", Annotations: map[string]string{arcusv1.TakeOverAnnotation: test.annotation}}}
		if test.external {
			cache.Spec.ZookeeperServers = []string{ensemble}
		}
		err := MayTakeOver(Spec{Memcached: resources.Memcached{Cache: cache, Ensemble: zookeeper.Address{Servers: []string{ensemble}}}}, test.holder)
		if test.want == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, test.want, name)
		}
	}
}
