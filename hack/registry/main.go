// Command registry is the local cluster's image registry.
package main

import (
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:5000", "address to serve on")
	dir := flag.String("dir", "", "folder for the layers")
	cert := flag.String("cert", "", "TLS certificate")
	key := flag.String("key", "", "TLS key")
	flag.Parse()

	if err := os.MkdirAll(*dir, 0o700); err != nil {
		log.Fatal(err)
	}
	server := &http.Server{
		Addr:              *listen,
		Handler:           registry.New(registry.WithBlobHandler(registry.NewDiskBlobHandler(*dir))),
		ReadHeaderTimeout: time.Minute,
		Protocols:         new(http.Protocols),
	}
	// The registry reads one upload at a time. Under HTTP/2, one that waits can fill the connection's window and block that one.
	server.Protocols.SetHTTP1(true)
	log.Fatal(server.ListenAndServeTLS(*cert, *key))
}
