package health

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/gcs-waiter/gcs-waiter/internal/peers"
	"github.com/gcs-waiter/gcs-waiter/internal/standin"
)

// issue makes a certificate for 127.0.0.1, or a CA if there is no issuer.
func issue(t *testing.T, issuer *tls.Certificate, change func(*x509.Certificate)) *tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "leaf"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	if issuer == nil {
		template.Subject.CommonName, template.IsCA, template.BasicConstraintsValid = "test CA", true, true
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	if change != nil {
		change(template)
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

func certPEM(certificate *tls.Certificate) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Leaf.Raw}))
}

func keyPEM(t *testing.T, certificate *tls.Certificate) string {
	der, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

func tlsGCS(t *testing.T, ca, server *tls.Certificate) string {
	return peers.GCS(t, standin.Behaviour{}, grpc.Creds(credentials.NewTLS(&tls.Config{
		Certificates: []tls.Certificate{*server}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: poolOf([]*x509.Certificate{ca.Leaf}),
	}))).Address()
}

func tlsConfig(t *testing.T, address string, ca, client *tls.Certificate) Config {
	dir := t.TempDir()
	env := []string{"RAY_USE_TLS=TRUE", "RAY_TLS_CA_CERT=" + writeFile(t, filepath.Join(dir, "ca"), certPEM(ca))}
	if client != nil {
		env = append(env, "RAY_TLS_SERVER_CERT="+writeFile(t, filepath.Join(dir, "cert"), certPEM(client)),
			"RAY_TLS_SERVER_KEY="+writeFile(t, filepath.Join(dir, "key"), keyPEM(t, client)))
	}
	return configFor(t, address, env...)
}

func expired(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) }

func TestServerCertificates(t *testing.T) {
	ca := issue(t, nil, nil)
	commonName := func(name string) func(*x509.Certificate) {
		return func(c *x509.Certificate) { c.IPAddresses, c.Subject.CommonName = nil, name }
	}
	for name, c := range map[string]struct {
		server     *tls.Certificate
		serverName string
		cause      Cause
		words      string
	}{
		"good":                 {server: issue(t, ca, nil)},
		"common name":          {server: issue(t, ca, commonName("head")), serverName: "HEAD."},
		"common name wildcard": {server: issue(t, ca, commonName("*.ray.test")), serverName: "head.ray.test"},
		"wrong common name":    {issue(t, ca, commonName("other")), "head", TLSNameMismatch, "not for head but for other"},
		"common name and SANs": {issue(t, ca, nil), "leaf", TLSNameMismatch, "not for leaf but for 127.0.0.1"},
		"common name, bad CA":  {issue(t, issue(t, nil, nil), commonName("head")), "head", TLSUnknownCA, "CN=test CA"},
		"expired":              {issue(t, ca, expired), "", TLSExpired, "the GCS's certificate expired on"},
		"not yet valid":        {issue(t, ca, func(c *x509.Certificate) { c.NotBefore = time.Now().Add(time.Minute) }), "", TLSExpired, "is not valid until"},
		"for clients only":     {issue(t, ca, func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth} }), "", TLSCertificateRefused, "not valid for a TLS server"},
	} {
		t.Run(name, func(t *testing.T) {
			config := tlsConfig(t, tlsGCS(t, ca, c.server), ca, issue(t, ca, nil))
			config.TLSServerName = c.serverName
			if c.cause != "" {
				requireCause(t, Check(t.Context(), config), c.cause, c.words)
				config.TLSSkipVerify = true
			}
			assert.Nil(t, Check(t.Context(), config).Failure)
		})
	}
}

func TestTLSMismatches(t *testing.T) {
	ca := issue(t, nil, nil)
	secure, client := tlsGCS(t, ca, issue(t, ca, nil)), issue(t, ca, nil)
	for words, c := range map[string]struct {
		config Config
		cause  Cause
	}{
		"wants TLS":               {plainConfig(t, secure), TLSRequired},
		"does not use TLS":        {tlsConfig(t, peers.GCS(t, standin.Behaviour{}).Address(), ca, client), TLSNotOffered},
		"we have none":            {tlsConfig(t, secure, ca, nil), TLSClientRefused},
		"ours expired":            {tlsConfig(t, secure, ca, issue(t, ca, expired)), TLSClientRefused},
		"ours is from another CA": {tlsConfig(t, secure, ca, issue(t, issue(t, nil, nil), nil)), TLSClientRefused},
		"then closed it":          {tlsConfig(t, peers.Start(t, peers.Resets), ca, client), ConnectionClosed},
		"protocol version":        {tlsConfig(t, peers.Start(t, peers.Says("\x15\x03\x01\x00\x02\x02\x46")), ca, client), TLSHandshakeFailed},
	} {
		result := Check(t.Context(), c.config)
		requireCause(t, result, c.cause, words)
		assert.True(t, strings.HasSuffix(stepNames(result), " tcp tls"), stepNames(result))
	}
}

func TestTLSFilesAreReadAtEveryAttempt(t *testing.T) {
	ca := issue(t, nil, nil)
	c := newChecker(tlsConfig(t, tlsGCS(t, ca, issue(t, ca, nil)), ca, issue(t, ca, expired)))
	files, renewed := c.config.tls, issue(t, ca, nil)
	requireCause(t, c.attempt(t.Context()), TLSClientRefused, "expired")
	writeFile(t, files.cert.path, certPEM(renewed)[:200])
	requireCause(t, c.attempt(t.Context()), FileUnusable, "(RAY_TLS_SERVER_CERT) does not hold a complete PEM certificate")
	writeFile(t, files.cert.path, "\ufeff"+strings.ReplaceAll(certPEM(renewed), "\n", "\r\n"))
	requireCause(t, c.attempt(t.Context()), FileUnusable, "(RAY_TLS_SERVER_KEY) does not hold the unencrypted PEM key")
	writeFile(t, files.key.path, keyPEM(t, renewed))
	assert.Nil(t, c.attempt(t.Context()).Failure)
}
