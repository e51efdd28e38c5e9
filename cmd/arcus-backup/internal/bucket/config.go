package bucket

import (
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/backup"
)

// The Job tries again too.
const tries = 3

// Config says where a bucket is. It takes its values as people type them.
type Config struct{ endpoint, name, prefix, region, caFile string }

// AddFlags has flags fill it in. The credentials come from the environment.
func (c *Config) AddFlags(flags *flag.FlagSet) {
	flags.StringVar(&c.endpoint, "s3-endpoint", "", "URL of an S3 server")
	flags.StringVar(&c.name, "s3-bucket", "", "bucket that holds the backups")
	flags.StringVar(&c.prefix, "s3-prefix", "", "folder in the bucket")
	flags.StringVar(&c.region, "s3-region", "", "region of the bucket")
	flags.StringVar(&c.caFile, "s3-ca-file", "", "PEM file with authorities to trust beside the system's")
}

// Open makes no request. It returns nil if no bucket is named.
func (c *Config) Open() (backup.Store, error) {
	if c.name == "" {
		return nil, nil
	}
	endpoint := strings.TrimSpace(c.endpoint)
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	server, err := url.Parse(endpoint)
	if err != nil {
		return nil, fmt.Errorf("s3.endpoint is no URL: %w", err)
	}
	secure := server.Scheme != "http"
	transport, err := minio.DefaultTransport(secure)
	if err == nil && secure && c.caFile != "" {
		transport.TLSClientConfig.RootCAs, err = trust(c.caFile)
	}
	if err != nil {
		return nil, err
	}
	// A Secret that was made with echo has a line break in each value.
	key := func(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }
	client, err := minio.New(server.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(key(agentapi.AccessKeyVariable), key(agentapi.SecretKeyVariable), key(agentapi.SessionTokenVariable)),
		Secure: secure, Transport: transport, Region: strings.TrimSpace(c.region), MaxRetries: tries,
	})
	if err != nil {
		return nil, fmt.Errorf("s3.endpoint: %w", err)
	}
	b := &Bucket{client: client, name: c.name}
	if prefix := strings.Trim(c.prefix, "/ \t\r\n"); prefix != "" {
		b.prefix = prefix + "/"
	}
	return b, nil
}

func trust(file string) (*x509.CertPool, error) {
	certificates, readErr := os.ReadFile(file)
	pool, err := x509.SystemCertPool()
	if err := errors.Join(readErr, err); err != nil {
		return nil, err
	}
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, errors.New("s3.ca holds no certificate: give it some in PEM form, each of which starts with -----BEGIN CERTIFICATE-----")
	}
	return pool, nil
}
