package health

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"slices"
)

// tlsFiles names the files of Ray's mutual TLS. Each may be unset.
type tlsFiles struct {
	ca, cert, key envFile
}

func tlsFromEnv() (*tlsFiles, error) {
	if !envIsOn("RAY_USE_TLS") {
		return nil, nil
	}
	ca, caErr := fileFromEnv("RAY_TLS_CA_CERT")
	cert, certErr := fileFromEnv("RAY_TLS_SERVER_CERT")
	key, keyErr := fileFromEnv("RAY_TLS_SERVER_KEY")
	for _, err := range []error{caErr, certErr, keyErr} {
		if err != nil {
			return nil, err
		}
	}
	if (cert.path == "") != (key.path == "") {
		return nil, errors.New("RAY_USE_TLS is on, but only one of RAY_TLS_SERVER_CERT and RAY_TLS_SERVER_KEY is set; set both, as for Ray")
	}
	return &tlsFiles{ca, cert, key}, nil
}

// keyring is the parsed content of the TLS files.
type keyring struct {
	// content is what was parsed: the CA, the certificate and the key.
	content     [3][]byte
	authorities []*x509.Certificate
	// roots is nil, for the system's roots, if no CA is named.
	roots  *x509.CertPool
	client tls.Certificate
}

// load reads the files again, since they rotate. Parsing a key is slow, so it
// returns previous if nothing has changed.
func (f *tlsFiles) load(previous *keyring, skipVerify bool) (*keyring, *Failure) {
	ring := &keyring{}
	for i, file := range []envFile{f.ca, f.cert, f.key} {
		if file.path == "" || (skipVerify && file == f.ca) {
			continue
		}
		content, failure := file.read()
		if failure != nil {
			return nil, failure
		}
		ring.content[i] = bytes.TrimPrefix(content, []byte("\ufeff"))
	}
	if previous != nil && slices.EqualFunc(ring.content[:], previous.content[:], bytes.Equal) {
		return previous, nil
	}

	ca, cert, key := ring.content[0], ring.content[1], ring.content[2]
	var failure *Failure
	if ca != nil {
		if ring.authorities, failure = parseCertificates(f.ca, ca); failure != nil {
			return nil, failure
		}
		ring.roots = poolOf(ring.authorities)
	}
	if cert != nil {
		if _, failure := parseCertificates(f.cert, cert); failure != nil {
			return nil, failure
		}
		var err error
		if ring.client, err = tls.X509KeyPair(cert, key); err != nil {
			return nil, f.key.unusable(err, "does not hold the unencrypted PEM key of "+f.cert.path)
		}
	}
	return ring, nil
}

// parseCertificates skips what it cannot parse: one odd entry in a bundle
// must not spoil the rest.
func parseCertificates(file envFile, content []byte) ([]*x509.Certificate, *Failure) {
	var certificates []*x509.Certificate
	lastErr := errors.New("no complete BEGIN CERTIFICATE block")
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			lastErr = err
			continue
		}
		certificates = append(certificates, certificate)
	}
	if certificates == nil {
		return nil, file.unusable(lastErr, "does not hold a complete PEM certificate")
	}
	return certificates, nil
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}
