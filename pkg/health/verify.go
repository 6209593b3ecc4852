package health

import (
	"bytes"
	"crypto/x509"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// verifyServer checks the GCS's certificate chain and then its name. It stands
// in for crypto/tls's own check, which refuses names that Ray accepts.
func (k *keyring) verifyServer(chain []*x509.Certificate, name string) *Failure {
	leaf := chain[0]
	if _, err := leaf.Verify(x509.VerifyOptions{Roots: k.roots, Intermediates: poolOf(chain[1:])}); err != nil {
		return k.explainChain(chain, err)
	}
	named := withCommonNameAsSAN(leaf)
	if err := named.VerifyHostname(strings.TrimSuffix(name, ".")); err != nil {
		names := slices.Clone(named.DNSNames)
		for _, ip := range named.IPAddresses {
			names = append(names, ip.String())
		}
		if len(names) == 0 {
			names = []string{"no name"}
		}
		return failf(TLSNameMismatch, err, "the GCS's certificate is not for %s but for %s", name, text.List(names, 8))
	}
	return nil
}

// withCommonNameAsSAN lets the common name count where a certificate has no
// alternative names, as Ray's client does.
func withCommonNameAsSAN(leaf *x509.Certificate) *x509.Certificate {
	name := leaf.Subject.CommonName
	if name == "" || len(leaf.DNSNames)+len(leaf.IPAddresses)+len(leaf.URIs)+len(leaf.EmailAddresses) > 0 {
		return leaf
	}
	named := *leaf
	if ip := net.ParseIP(name); ip != nil {
		named.IPAddresses = []net.IP{ip}
	} else {
		named.DNSNames = []string{name}
	}
	return &named
}

func (k *keyring) explainChain(chain []*x509.Certificate, err error) *Failure {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok {
		if invalid.Reason != x509.Expired {
			return failf(TLSCertificateRefused, err, "the GCS's certificate is not valid for a TLS server")
		}
		owner := "the GCS's certificate"
		if !invalid.Cert.Equal(chain[0]) {
			owner = "the CA certificate " + invalid.Cert.Subject.String()
		}
		return failf(TLSExpired, err, "%s %s", owner, validityProblem(invalid.Cert))
	}
	// crypto/x509 reports these two as an unknown authority, with the reason only as text.
	for _, certificate := range chain {
		for _, issuer := range slices.Concat(k.authorities, chain[1:]) {
			if !bytes.Equal(certificate.RawIssuer, issuer.RawSubject) || certificate.Equal(issuer) {
				continue
			}
			if certificate.SignatureAlgorithm == x509.SHA1WithRSA || certificate.SignatureAlgorithm == x509.ECDSAWithSHA1 {
				return failf(TLSCertificateRefused, err, "the GCS's certificate is signed with SHA-1, which Ray accepts but gcs-waiter does not")
			}
			if issuer.Version == 3 && !issuer.BasicConstraintsValid {
				return failf(TLSCertificateRefused, err, "the CA certificate has no basic constraints, which Ray accepts but gcs-waiter does not")
			}
		}
	}
	if k.roots == nil {
		return failf(TLSUnknownCA, err, "RAY_TLS_CA_CERT is not set, and this system does not trust the GCS's CA, %s", chain[len(chain)-1].Issuer)
	}
	return failf(TLSUnknownCA, err, "the GCS's certificate is from a CA that is not in RAY_TLS_CA_CERT: %s", chain[len(chain)-1].Issuer)
}

// validityProblem is empty if the certificate is valid now.
func validityProblem(certificate *x509.Certificate) string {
	switch now := time.Now(); {
	case now.After(certificate.NotAfter):
		return "expired on " + certificate.NotAfter.UTC().Format(time.RFC3339)
	case now.Before(certificate.NotBefore):
		return "is not valid until " + certificate.NotBefore.UTC().Format(time.RFC3339)
	}
	return ""
}

// clientProblem says why a server that trusts the CAs with the given subjects
// would refuse our certificate. It is empty if we know of no reason.
func (k *keyring) clientProblem(acceptable [][]byte) string {
	leaf := k.client.Leaf
	if leaf == nil {
		return "we have none, as RAY_TLS_SERVER_CERT is not set"
	}
	if problem := validityProblem(leaf); problem != "" {
		return "ours " + problem
	}
	if len(leaf.ExtKeyUsage) > 0 && !slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageClientAuth) && !slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageAny) {
		return "ours does not allow client authentication"
	}
	top, err := x509.ParseCertificate(k.client.Certificate[len(k.client.Certificate)-1])
	if err != nil {
		return "its chain cannot be parsed"
	}
	foreign := len(acceptable) > 0 && !slices.ContainsFunc(acceptable, func(subject []byte) bool { return bytes.Equal(subject, top.RawIssuer) })
	// A CA that was made again keeps its name, so the signature has the last word.
	if len(k.authorities) > 0 && !slices.ContainsFunc(k.authorities, func(ca *x509.Certificate) bool {
		return ca.Equal(top) || ca.CheckSignature(top.SignatureAlgorithm, top.RawTBSCertificate, top.Signature) == nil
	}) {
		foreign = true
	}
	if foreign {
		return "ours is from another CA, " + top.Issuer.String()
	}
	return ""
}
