package exporter

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
)

func TestTheFiguresCountWritesThatFoundNoMemory(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for requests := bufio.NewScanner(conn); requests.Scan(); {
			_, _ = io.WriteString(conn, "STAT evictions 0\r\nSTAT outofmemorys 355\r\nEND\r\n")
		}
	}()

	recorder, server := httptest.NewRecorder(), &Cache{Address: listener.Addr().String()}
	server.ServeFigures(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, agentapi.FiguresPath, http.NoBody))
	var figures agentapi.Figures
	require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &figures))
	assert.Equal(t, agentapi.Figures{FailedWrites: 355, AgentCPUSeconds: figures.AgentCPUSeconds}, figures)
	assert.Positive(t, figures.AgentCPUSeconds)
}
