package routed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificate is one with its key.
type Certificate struct {
	tls.Certificate
	PEM, KeyPEM []byte
}

// Authority signs certificates.
type Authority struct {
	Certificate
	t testing.TB
}

// NewAuthority returns one that nobody trusts yet.
func NewAuthority(t testing.TB) *Authority {
	a := &Authority{t: t}
	a.Certificate = a.Sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	return a
}

// Sign makes a key and a certificate for it.
func (a *Authority) Sign(template *x509.Certificate) Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(a.t, err)
	template.NotBefore = time.Now().AddDate(0, 0, -2)
	parent, signer := a.Leaf, a.PrivateKey
	if parent == nil {
		parent, signer = template, key
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	require.NoError(a.t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(a.t, err)
	c := Certificate{
		PEM: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), KeyPEM: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}),
	}
	c.Certificate, err = tls.X509KeyPair(c.PEM, c.KeyPEM)
	require.NoError(a.t, err)
	return c
}

// Server returns a certificate for 127.0.0.1, localhost and further names.
func (a *Authority) Server(lifetime time.Duration, names ...string) Certificate {
	return a.Sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: append([]string{"localhost"}, names...), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotAfter: time.Now().Add(lifetime), KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	})
}

// Client returns a certificate with a common name.
func (a *Authority) Client(name string, lifetime time.Duration) Certificate {
	return a.Sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(lifetime),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

// Trust returns the settings of a client that trusts the authority. It shows its certificate, if it has one, whoever has signed that.
func (a *Authority) Trust(shown ...Certificate) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "localhost"}
	config.RootCAs.AddCert(a.Leaf)
	for _, c := range shown {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &c.Certificate, nil }
	}
	return config
}

// Secret returns the data of a kubernetes.io/tls Secret, as cert-manager writes it.
func (a *Authority) Secret(c Certificate) map[string][]byte {
	return map[string][]byte{"tls.crt": c.PEM, "tls.key": c.KeyPEM, "ca.crt": a.PEM}
}

// TLS is an authority, and a mounted Secret with a server's certificate from it.
type TLS struct {
	*Authority
	Volume
}

// NewTLS makes a certificate that lasts a day.
func NewTLS(t testing.TB) TLS {
	s := TLS{NewAuthority(t), NewVolume(t)}
	s.Write(s.Secret(s.Server(24 * time.Hour)))
	return s
}

// Flags turn a router's TLS on.
func (s TLS) Flags() []string {
	return []string{"--tls-cert", s.File("tls.crt"), "--tls-key", s.File("tls.key")}
}

// ClientFlags are Flags for a router whose clients may show a certificate from the authority.
func (s TLS) ClientFlags() []string { return append(s.Flags(), "--tls-client-ca", s.File("ca.crt")) }
