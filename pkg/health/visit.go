package health

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
)

// visit is an attempt's way to one IP address, over one connection.
type visit struct {
	trail
	endpoint netip.AddrPort

	// certificateRequest is set if the server asked for a client certificate.
	certificateRequest *tls.CertificateRequestInfo
	// unexplained is true if the peer ended or ignored the connection without
	// a word, which a TLS mismatch also looks like.
	unexplained bool
}

// visit dials and shakes hands itself, and gives gRPC only a working
// connection: grpc-go would flatten these errors to text and retry on its own.
func (c *checker) visit(ctx context.Context, v *visit) {
	conn, err := c.dial(ctx, "tcp", v.endpoint.String())
	if err != nil {
		v.fail("tcp", explainDial(v.endpoint, err))
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	v.connected = true
	v.pass("tcp", "connected to "+v.endpoint.String())

	stream := conn
	if c.keyring == nil {
		v.pass("tls", "off")
	} else if stream = c.handshake(ctx, v, conn); stream == nil {
		return
	}
	c.converse(ctx, v, stream)
}

func explainDial(endpoint netip.AddrPort, err error) *Failure {
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case errno == syscall.ECONNREFUSED:
		return failf(ConnectionRefused, err, "%s refused the connection", endpoint)
	case errno == syscall.ECONNRESET:
		return closedByPeer(endpoint, err)
	case errno == syscall.EPERM || errno == syscall.EACCES:
		return failf(PacketsDropped, err, "a firewall on this machine blocks packets to %s", endpoint)
	// EINVAL is a blackhole route, which some network plugins leave for a pod that is gone.
	case slices.Contains([]syscall.Errno{syscall.EHOSTUNREACH, syscall.ENETUNREACH, syscall.EHOSTDOWN, syscall.ENETDOWN, syscall.EINVAL}, errno):
		return failf(NoRoute, err, "there is no route to %s", endpoint)
	case endpoint.Addr().Is6() && (errno == syscall.EADDRNOTAVAIL || errno == syscall.EAFNOSUPPORT):
		return failf(NoRoute, err, "there is no route to %s: this machine has no IPv6 address to reach it from", endpoint)
	case isTimeout(err) || errors.Is(err, context.Canceled):
		return failf(PacketsDropped, err, "packets to %s get no answer", endpoint)
	}
	return failf(LocalError, err, "this machine could not open a connection to %s", endpoint)
}

// handshake returns the TLS connection, or nil after a failure.
func (c *checker) handshake(ctx context.Context, v *visit, raw net.Conn) net.Conn {
	name := cmp.Or(c.config.TLSServerName, v.Address.Host)
	wire := &tap{Conn: raw}
	conn := tls.Client(wire, &tls.Config{
		ServerName:         name,
		NextProtos:         []string{"h2"},
		InsecureSkipVerify: true, //nolint:gosec // VerifyConnection verifies instead.
		VerifyConnection: func(state tls.ConnectionState) error {
			if c.config.TLSSkipVerify {
				return nil
			}
			if failure := c.keyring.verifyServer(state.PeerCertificates, name); failure != nil {
				return failure
			}
			return nil
		},
		// Like Ray, offer our certificate whichever CAs the server names.
		GetClientCertificate: func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
			v.certificateRequest = request
			return &c.keyring.client, nil
		},
	})
	if err := conn.HandshakeContext(ctx); err != nil {
		v.fail("tls", c.explainHandshake(ctx, v, wire.heard(), err))
		return nil
	}
	verified := ", certificate verified for " + name
	if c.config.TLSSkipVerify {
		verified = ", certificate not verified"
	}
	v.pass("tls", tls.VersionName(conn.ConnectionState().Version)+verified)
	return conn
}
