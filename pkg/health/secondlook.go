package health

import (
	"context"
	"crypto/tls"
	"errors"
	"net/netip"
	"time"
)

const (
	maxLookTime = time.Second
	// maxLookGap is the most failures that one look may explain.
	maxLookGap = 64
	// http2Hello is HTTP/2's client preface and an empty SETTINGS frame.
	http2Hello = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\x00\x00\x00\x04\x00\x00\x00\x00\x00"
)

// secondLook is what a peer said when we spoke to it the other way: with TLS
// where the check uses none, and the reverse. It is the only way to tell a TLS
// mismatch from a peer that just closes connections.
type secondLook struct {
	endpoint netip.AddrPort
	symptom  Cause
	heard    greeting
	// While the symptom stays the same, the gap between looks doubles.
	failures, due int
}

func (c *checker) lookAgain(ctx context.Context, v *visit) {
	look := &c.look
	if !v.unexplained {
		*look = secondLook{}
		return
	}
	if look.endpoint != v.endpoint || look.symptom != v.Failure.Cause {
		*look = secondLook{endpoint: v.endpoint, symptom: v.Failure.Cause}
	}
	if look.failures++; look.failures >= look.due && !hasEnded(ctx) {
		look.heard = c.greetTheOtherWay(ctx, v)
		look.due = look.failures + min(look.failures, maxLookGap)
		v.dials++
	}

	original := errors.New(v.Failure.Detail)
	switch protocol := look.heard.protocol(); {
	case protocol == tlsRecord && c.keyring == nil:
		v.failTLS(tlsRequired(v.endpoint, original))
	case protocol == http2 && c.keyring != nil:
		v.failTLS(tlsNotOffered(v.endpoint, original))
	default:
		if failure := explainStranger(v.endpoint, look.heard); failure != nil {
			v.Failure = failure
		}
	}
}

// greetTheOtherWay sends no credentials, and cares only for the peer's first
// bytes, so errors do not matter.
func (c *checker) greetTheOtherWay(ctx context.Context, v *visit) greeting {
	ctx, cancel := context.WithTimeout(ctx, min(maxLookTime, c.config.AttemptTimeout/2))
	defer cancel()
	conn, err := c.dial(ctx, "tcp", v.endpoint.String())
	if err != nil {
		return greeting{}
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	wire := &tap{Conn: conn}
	if c.keyring == nil {
		_ = tls.Client(wire, &tls.Config{
			ServerName:         v.Address.Host,
			NextProtos:         []string{"h2"},
			InsecureSkipVerify: true, //nolint:gosec // VerifyConnection refuses every server.
			VerifyConnection:   func(tls.ConnectionState) error { return errors.New("heard enough") },
		}).HandshakeContext(ctx)
	} else {
		_, _ = wire.Write([]byte(http2Hello))
		_, _ = wire.Read(make([]byte, greetingBytes))
	}
	return wire.heard()
}
