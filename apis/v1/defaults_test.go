package v1

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

var describedDefault = regexp.MustCompile(`The\sdefault\sis\s(\S+)\.$`)

func TestTheDefaultsAreThoseThatTheDescriptionsName(t *testing.T) {
	for path, block := range map[string]any{
		"memcacheds autoscaling":           new(Autoscaling{}.WithDefaults()),
		"memcacheds auth":                  &Auth{OverlapSeconds: Auth{}.WithDefaults().OverlapSeconds, RevocationSeconds: Auth{}.WithDefaults().RevocationSeconds},
		"memcacheds migration":             new(Migration{}.WithDefaults()),
		"memcacheds replication":           new(Replication{}.WithDefaults()),
		"memcacheds replication configMap": Replication{ConfigMap: &ConfigMapKey{}}.WithDefaults().ConfigMap,
		"memcacheds router":                &Router{Replicas: Router{}.WithDefaults().Replicas},
		"memcacheds router service":        new(Router{}.WithDefaults().Service),
		"memcacheds router limits":         new(Router{}.WithDefaults().Limits),
		"memcacheds router tls":            new(RouterTLS{}.WithDefaults()),
		"zookeepers backup s3 ca":          new(CABundle{}.WithDefaults()),
		"zookeepers backup":                new(Backup{}.WithDefaults()),
	} {
		names := strings.Fields(path)
		text, err := os.ReadFile("../../config/crd/bases/jam2in.com_" + names[0] + ".yaml")
		require.NoError(t, err)
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, yaml.Unmarshal(text, &crd))
		schema := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		for _, name := range names[1:] {
			schema = schema.Properties[name]
		}

		described := map[string]string{}
		for name, field := range schema.Properties {
			if match := describedDefault.FindStringSubmatch(field.Description); match != nil {
				described[name] = match[1]
			}
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(block)
		require.NoError(t, err)
		applied := map[string]string{}
		for name, value := range fields {
			if value != "" && value != int64(0) {
				applied[name] = fmt.Sprint(value)
			}
		}
		assert.NotEmpty(t, described, path)
		assert.Equal(t, described, applied, path)
	}
}
