package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// explainStranger names a peer by its first bytes, if they are neither TLS nor
// HTTP/2. Otherwise it returns nil.
func explainStranger(endpoint netip.AddrPort, heard greeting) *Failure {
	said := fmt.Errorf("it answered: %s", text.Line(heard.firstLine(), maxServerText))
	switch heard.protocol() {
	case redis:
		return failf(RedisOnPort, said, "%s is Redis or Valkey, not the GCS", endpoint)
	case http1:
		_, status, _ := strings.Cut(heard.firstLine(), " ")
		if isGatewayStatus(status) || strings.Contains(strings.ToLower(string(heard.bytes)), "server: envoy") {
			return answeredByProxy(endpoint, said)
		}
		return httpServer(endpoint, said)
	case unknown:
		return notGRPC(endpoint, said)
	default:
		return nil
	}
}

func (c *checker) explainHandshake(ctx context.Context, v *visit, heard greeting, err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if failure := cmp.Or(explainStranger(v.endpoint, heard), c.explainClientRefusal(ctx, v, err)); failure != nil {
		return failure
	}
	switch {
	case heard.protocol() == http2:
		return tlsNotOffered(v.endpoint, err)
	case heard.protocol() == silence || hasEnded(ctx) || heard.err != nil:
		v.unexplained = heard.protocol() == silence
		return explainSilence(ctx, v.endpoint, err)
	}
	return failf(TLSHandshakeFailed, err, "the TLS handshake with %s failed", v.endpoint)
}

// explainClientRefusal is for a connection that ended right after we sent our
// certificate. Ray gives no reason, so a crash looks the same: it blames the
// certificate only after a TLS alert, or where it can see the fault itself.
func (c *checker) explainClientRefusal(ctx context.Context, v *visit, err error) *Failure {
	if v.certificateRequest == nil || hasEnded(ctx) {
		return nil
	}
	if problem := c.keyring.clientProblem(v.certificateRequest.AcceptableCAs); problem != "" {
		return failf(TLSClientRefused, err, "%s refused our client certificate: %s", v.endpoint, problem)
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok && opErr.Op == "remote error" {
		return failf(TLSClientRefused, err, "%s refused our client certificate", v.endpoint)
	}
	return nil
}

// explainGreeting is for a peer that did not open with HTTP/2.
func (c *checker) explainGreeting(ctx context.Context, v *visit, heard greeting, err error) {
	if !hasEnded(ctx) {
		err = cmp.Or(heard.err, err)
	}
	if failure := explainStranger(v.endpoint, heard); failure != nil {
		v.fail("grpc", failure)
	} else if failure := c.explainClientRefusal(ctx, v, err); failure != nil {
		v.failTLS(failure) // TLS 1.3 refuses a client only after the handshake
	} else if heard.protocol() == tlsRecord && c.keyring == nil {
		v.failTLS(tlsRequired(v.endpoint, err))
	} else {
		v.unexplained = c.keyring == nil && !hasEnded(ctx)
		v.fail("grpc", explainSilence(ctx, v.endpoint, err))
	}
}

// failTLS takes back the TLS step, when a later one shows that it was at fault.
func (v *visit) failTLS(failure *Failure) {
	for len(v.Steps) > 0 && v.Steps[len(v.Steps)-1].Name != "tcp" {
		v.mark = v.mark.Add(-v.Steps[len(v.Steps)-1].Duration)
		v.Steps = v.Steps[:len(v.Steps)-1]
	}
	v.fail("tls", failure)
}

func explainSilence(ctx context.Context, endpoint netip.AddrPort, err error) *Failure {
	if hasEnded(ctx) {
		return noAnswer(endpoint, errors.New("no greeting came before the deadline"))
	}
	return closedByPeer(endpoint, err)
}

// explainCall is for a call that failed although the peer speaks HTTP/2.
func explainCall(ctx context.Context, endpoint netip.AddrPort, sent *token, failed *callError) *Failure {
	switch {
	case failed.httpStatus != "" && !isGatewayStatus(failed.httpStatus) && !failed.viaEnvoy:
		return httpServer(endpoint, failed)
	case failed.httpStatus != "":
		return answeredByProxy(endpoint, failed)
	case failed.code == codes.DeadlineExceeded || (!failed.fromServer && hasEnded(ctx)):
		return noAnswer(endpoint, failed)
	case !failed.fromServer && (failed.code == codes.Unavailable || failed.code == codes.Canceled):
		return closedByPeer(endpoint, failed)
	case !failed.fromServer || failed.tooLarge:
		return notGRPC(endpoint, failed)
	// The GCS reports its own troubles inside a reply, never as Unavailable.
	case failed.code == codes.Unavailable || (failed.code == codes.PermissionDenied && failed.viaEnvoy):
		return answeredByProxy(endpoint, failed)
	case failed.code == codes.Unauthenticated && sent == nil:
		return failf(TokenMissing, failed, "%s wants a token, and RAY_AUTH_MODE is not token here", endpoint)
	case failed.code == codes.Unauthenticated:
		return failf(TokenRefused, failed, "%s refused the token from %s", endpoint, sent.origin)
	case failed.code == codes.Unimplemented && failed.message == "Method not found!":
		return failf(RayClientOnPort, failed, "%s is the Ray Client server, or another gRPC server in Python, not the GCS", endpoint)
	case failed.code == codes.Unimplemented:
		return failf(OtherGRPCOnPort, failed, "%s is another gRPC server, such as a raylet, not the GCS", endpoint)
	}
	return failf(GCSError, failed, "the GCS at %s answered with the error %s", endpoint, failed.code)
}

func isGatewayStatus(status string) bool {
	return strings.HasPrefix(status, "502") || strings.HasPrefix(status, "503") || strings.HasPrefix(status, "504")
}

// The failures that more than one step can meet.

func closedByPeer(endpoint netip.AddrPort, err error) *Failure {
	return failf(ConnectionClosed, err, "%s accepted the connection and then closed it", endpoint)
}

func noAnswer(endpoint netip.AddrPort, err error) *Failure {
	return failf(NoAnswer, err, "%s accepted the connection but does not answer", endpoint)
}

func answeredByProxy(endpoint netip.AddrPort, err error) *Failure {
	return failf(ProxyError, err, "a proxy at %s answers in the GCS's place", endpoint)
}

func httpServer(endpoint netip.AddrPort, err error) *Failure {
	return failf(HTTPOnPort, err, "%s is an HTTP server, such as the Ray dashboard, not the GCS", endpoint)
}

func notGRPC(endpoint netip.AddrPort, err error) *Failure {
	return failf(UnknownProtocol, err, "%s does not speak the GCS's protocol", endpoint)
}

func tlsRequired(endpoint netip.AddrPort, err error) *Failure {
	return failf(TLSRequired, err, "%s wants TLS, and RAY_USE_TLS is not on here", endpoint)
}

func tlsNotOffered(endpoint netip.AddrPort, err error) *Failure {
	return failf(TLSNotOffered, err, "%s does not use TLS, but RAY_USE_TLS is on here", endpoint)
}
