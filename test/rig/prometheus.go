package rig

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// CheckMetrics has promtool read and lint the text of a scrape.
func CheckMetrics(t testing.TB, text string) {
	t.Helper()
	require.Contains(t, text, "# TYPE")
	check := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
	check.Stdin = strings.NewReader(text)
	output, err := check.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// Prometheus is a server on loopback.
type Prometheus struct{ address string }

// StartPrometheus runs one until the test ends. Each file is written as YAML beside its prometheus.yaml.
func StartPrometheus(t testing.TB, files map[string]any) Prometheus {
	t.Helper()
	dir, p := t.TempDir(), Prometheus{Loopback(Port(t))}
	for name, content := range files {
		text, err := yaml.Marshal(content)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	config := filepath.Join(dir, "prometheus.yaml")
	Run(t, "promtool", "check", "config", config)
	server := exec.CommandContext(t.Context(), "prometheus", "--config.file", config, "--web.listen-address", p.address, "--storage.tsdb.path", dir+"/data")
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	return p
}

// Query returns the value of each series that an expression gives.
func (p Prometheus) Query(t require.TestingT, expression string) (values []string) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet,
		"http://"+p.address+"/api/v1/query?query="+url.QueryEscape(expression), http.NoBody)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	var reply struct {
		Error string
		Data  struct{ Result []struct{ Value [2]any } }
	}
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	require.Empty(t, reply.Error, expression)
	for _, series := range reply.Data.Result {
		value, _ := series.Value[1].(string)
		values = append(values, value)
	}
	return values
}
