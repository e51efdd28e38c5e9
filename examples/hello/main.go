// Command hello is a web application that caches its greeting in ARCUS. ARCUS_ADDRESS and ARCUS_SERVICE_CODE are all of
// its configuration, with ARCUS_USERNAME and ARCUS_PASSWORD for a cache that has users.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
	"github.com/arcus-operator/arcus-operator/pkg/cacheclient"
	"github.com/arcus-operator/arcus-operator/pkg/zookeeper"
)

const (
	key      = "kubernetes:arcus"
	lifetime = 10 * time.Second
	timeout  = 5 * time.Second
)

func main() {
	ensemble, err := zookeeper.ParseAddress(os.Getenv("ARCUS_ADDRESS"))
	if err != nil {
		log.Fatalf("ARCUS_ADDRESS: %v", err)
	}
	serviceCode := os.Getenv("ARCUS_SERVICE_CODE")
	if serviceCode == "" {
		log.Fatal("ARCUS_SERVICE_CODE is not set")
	}
	var login func(context.Context, *arcus.Conn) error
	switch username, password := os.Getenv("ARCUS_USERNAME"), os.Getenv("ARCUS_PASSWORD"); {
	case username != "" && password != "":
		login = arcus.LoginAs(username, password)
	case username != "" || password != "":
		log.Fatal("set both ARCUS_USERNAME and ARCUS_PASSWORD, or neither")
	}
	cache := cacheclient.NewWithLogin(context.Background(), ensemble, serviceCode, zookeeper.DialDirect, login)

	http.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), timeout)
		defer cancel()
		text, err := greet(ctx, cache)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = fmt.Fprintln(w, text)
	})
	http.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if _, err := cache.Owner(r.Context(), key); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})
	log.Fatal((&http.Server{Addr: ":8080", ReadTimeout: timeout}).ListenAndServe())
}

func greet(ctx context.Context, cache *cacheclient.Client) (string, error) {
	text, err := cache.Get(ctx, key)
	if errors.Is(err, arcus.ErrMiss) {
		return "hello spring!", cache.Set(ctx, key, []byte("hello arcus!"), lifetime)
	}
	return string(text), err
}
