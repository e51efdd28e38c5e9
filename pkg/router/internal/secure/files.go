// Package secure is the server's side of TLS for connections that are served without waiting.
package secure

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

// Files names what a server shows and trusts, in PEM.
type Files struct {
	Certificate, Key string
	// ClientCA, unless it is "", has the authorities of the certificates that clients may show.
	ClientCA                 string
	RequireClientCertificate bool
}

// Server makes each handshake with the last valid content of its files.
type Server struct {
	files   Files
	content [][]byte
	config  atomic.Pointer[tls.Config]
}

// Open fails unless the files are valid.
func Open(files Files) (*Server, error) {
	s := &Server{files: files}
	_, err := s.Reread()
	return s, err
}

// Reread keeps the former content if it fails. It is for one goroutine at a time.
func (s *Server) Reread() (changed bool, err error) {
	paths, content := []string{s.files.Certificate, s.files.Key, s.files.ClientCA}, make([][]byte, 3)
	for i, path := range paths {
		if path == "" {
			continue
		}
		if content[i], err = os.ReadFile(path); err != nil {
			return false, err
		}
	}
	if slices.EqualFunc(content, s.content, bytes.Equal) {
		return false, nil
	}
	config, err := s.files.configure(content[0], content[1], content[2])
	if err != nil {
		return false, err
	}
	s.content = content
	s.config.Store(config) // It has keys of its own for session tickets, so no session is resumed that a former authority let in.
	return true, nil
}

func (f Files) configure(certificate, key, clientCA []byte) (*tls.Config, error) {
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s must hold a certificate and its key, in PEM: %w", f.Certificate, f.Key, err)
	}
	// Clients want whole replies, so small records would only cost time.
	config := &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, DynamicRecordSizingDisabled: true}
	if f.ClientCA == "" {
		return config, nil
	}
	if config.ClientAuth, config.ClientCAs = tls.VerifyClientCertIfGiven, x509.NewCertPool(); !config.ClientCAs.AppendCertsFromPEM(clientCA) {
		return nil, errors.New(f.ClientCA + " must hold the certificates of the clients' authorities, in PEM")
	}
	if f.RequireClientCertificate {
		config.ClientAuth = tls.RequireAndVerifyClientCert
	}
	return config, nil
}

// NotAfter returns when the certificate in use expires.
func (s *Server) NotAfter() time.Time { return s.config.Load().Certificates[0].Leaf.NotAfter }
