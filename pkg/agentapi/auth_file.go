package agentapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/arcus-operator/arcus-operator/pkg/arcus"
)

// ParseAuth reads the JSON of an Auth. Its error quotes none of it.
func ParseAuth(data []byte) (*Auth, error) {
	auth := &Auth{}
	if json.Unmarshal(data, auth) != nil || auth.Revision == "" || auth.Login.Name == "" {
		return nil, fmt.Errorf("%s is not as the operator writes it", AuthKey)
	}
	return auth, nil
}

// AuthFile holds the last valid content of a file with an Auth. It is safe for concurrent use.
type AuthFile struct {
	path    string
	reading sync.Mutex
	current atomic.Pointer[authContent]
}

type authContent struct {
	data  []byte
	auth  *Auth
	login func(context.Context, *arcus.Conn) error
}

// OpenAuthFile fails unless the file is valid.
func OpenAuthFile(path string) (*AuthFile, error) {
	f := &AuthFile{path: path}
	return f, f.Reread()
}

// Path returns where the file is.
func (f *AuthFile) Path() string { return f.path }

// Reread keeps the former content if it fails.
func (f *AuthFile) Reread() error {
	f.reading.Lock()
	defer f.reading.Unlock()
	data, err := os.ReadFile(f.path)
	if former := f.current.Load(); err != nil || former != nil && bytes.Equal(data, former.data) {
		return err
	}
	auth, err := ParseAuth(data)
	if err == nil {
		f.current.Store(&authContent{data, auth, arcus.LoginAs(auth.Login.Name, auth.Login.Password)})
	}
	return err
}

// Current returns the same pointer until the content changes. Nobody may write through it.
func (f *AuthFile) Current() *Auth { return f.current.Load().auth }

// Login is that of an arcus.Dialer for the internal user.
func (f *AuthFile) Login(ctx context.Context, conn *arcus.Conn) error {
	return f.current.Load().login(ctx, conn)
}
