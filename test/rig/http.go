package rig

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// Get returns the status code and the body of a page.
func Get(t require.TestingT, address, path string) (code int, body string) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, "http://"+address+path, http.NoBody)
	require.NoError(t, err)
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

// Series returns a value from the text of a scrape. The series is written with its labels.
func Series(t require.TestingT, scrape, series string) (value float64) {
	_, rest, _ := strings.Cut(scrape, "\n"+series+" ")
	_, err := fmt.Sscan(rest, &value)
	require.NoError(t, err, "the scrape has no %s", series)
	return value
}
