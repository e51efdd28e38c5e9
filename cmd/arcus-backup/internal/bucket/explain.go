package bucket

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/minio/minio-go/v7"
)

// explain adds the cure, and leaves out the file's name and the ports, which differ from one try to the next.
func (b *Bucket) explain(err error, permission string) error {
	if err == nil {
		return nil
	}
	host := b.client.EndpointURL().Host
	if refusal, ok := errors.AsType[minio.ErrorResponse](err); ok {
		return fmt.Errorf("%s refuses %s on bucket %s (%s: %s): %s", host, permission, b.name, refusal.Code, refusal.Message, cureFor(refusal))
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate of %s is not trusted (%w): name its authority in s3.ca, or correct s3.endpoint", host, untrusted.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s does not speak HTTPS: start s3.endpoint with http://, or correct its port", host)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New("the name does not resolve")
	} else if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return fmt.Errorf("cannot reach %s (%w): check s3.endpoint, and that pods may connect to it", host, err)
}

func cureFor(refusal minio.ErrorResponse) string {
	switch refusal.Code {
	case "NoSuchBucket":
		return "create it, or correct s3.bucket"
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken", "InvalidTokenId":
		return "correct the keys in the Secret that s3.credentialsSecretName names"
	case "AccessDenied":
		return "grant that to the keys in the Secret that s3.credentialsSecretName names"
	case "AuthorizationHeaderMalformed", "InvalidRegion", "PermanentRedirect":
		return "correct s3.region and s3.endpoint"
	}
	return "check s3.endpoint, and the server"
}
