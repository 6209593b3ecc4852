package lab

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// CA is a directory with ca.crt and ca.key. OpenSSL makes every file here, by
// the same steps as in Ray's TLS guide and KubeRay's TLS sample.
type CA string

// NewCA makes a CA with the given X.509 extensions, or by default OpenSSL's usual ones.
func NewCA(t testing.TB, name string, extensions ...string) CA {
	dir := Dir(t)
	if extensions == nil {
		extensions = []string{"subjectKeyIdentifier=hash", "authorityKeyIdentifier=keyid:always,issuer", "basicConstraints=critical,CA:true"}
	}
	Write(t, dir, "ca.conf", "[req]\ndistinguished_name=dn\nx509_extensions=ext\n[dn]\n[ext]\n"+strings.Join(extensions, "\n"))
	Shell(t, dir, "openssl req -x509 -config ca.conf -sha256 -days 3650 -nodes -newkey rsa:2048 -keyout ca.key -out ca.crt -subj "+quote("/CN="+name))
	return CA(dir)
}

// Request describes a certificate. The zero value is a good one for localhost.
type Request struct {
	CommonName string
	// Names is subjectAltName, or "none".
	Names string
	// Signing holds more flags for "openssl x509 -req".
	Signing string
}

// Identity is a directory with ca.crt, tls.crt and tls.key. The key has mode
// 0600 and belongs to UID 1000, as in a KubeRay pod.
type Identity string

// Issue makes a key and a certificate.
func (ca CA) Issue(t testing.TB, request Request) Identity {
	dir := Dir(t)
	extensions := "authorityKeyIdentifier=keyid,issuer\nbasicConstraints=CA:FALSE\nkeyUsage=digitalSignature,nonRepudiation,keyEncipherment,dataEncipherment\n"
	if request.Names != "none" {
		extensions += "subjectAltName=" + cmp.Or(request.Names, "DNS:localhost,IP:127.0.0.1")
	}
	Write(t, dir, "cert.conf", extensions)
	Shell(t, dir, fmt.Sprintf(`cp %[1]s/ca.crt .
		openssl genrsa -out tls.key 2048
		openssl req -new -key tls.key -out tls.csr -subj %[2]s
		openssl x509 -req -in tls.csr -CA ca.crt -CAkey %[1]s/ca.key -CAcreateserial -out tls.crt -days 365 -extfile cert.conf %[3]s
		chmod 600 tls.key
		chown 1000:100 tls.key`, quote(string(ca)), quote("/O=test/CN="+cmp.Or(request.CommonName, "*.ray.test")), request.Signing))
	return Identity(dir)
}

// Env turns TLS on, for Ray and for gcs-waiter.
func (id Identity) Env() []string {
	file := func(name string) string { return filepath.Join(string(id), name) }
	return []string{"RAY_USE_TLS=1", "RAY_TLS_CA_CERT=" + file("ca.crt"), "RAY_TLS_SERVER_CERT=" + file("tls.crt"), "RAY_TLS_SERVER_KEY=" + file("tls.key")}
}

// In mounts the identity in a container and turns TLS on there.
func (id Identity) In(c Container) Container {
	if c.Mounts == nil {
		c.Mounts = map[string]string{}
	}
	c.Mounts["/tls"], c.Env = string(id), append(c.Env, Identity("/tls").Env()...)
	return c
}

// TokenEnv turns token authentication on.
func TokenEnv(token string) []string {
	return []string{"RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN=" + token}
}
