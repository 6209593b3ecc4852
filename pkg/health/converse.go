package health

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"google.golang.org/grpc/codes"

	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
	"github.com/gcs-waiter/gcs-waiter/internal/text"
)

// converse asks the peer on conn everything that the Config wants to know.
func (c *checker) converse(ctx context.Context, v *visit, conn net.Conn) {
	wire := &tap{Conn: conn}
	gcs, err := newClient(wire, v.Address.String(), c.token, c.config.AttemptTimeout)
	if err != nil {
		v.fail("grpc", failf(LocalError, err, "gRPC could not be set up"))
		return
	}
	defer gcs.channel.Close()

	if c.askAlive(ctx, v, gcs, wire); v.Failure == nil && c.config.Component != "" {
		c.askComponent(ctx, v, gcs)
	}
	if v.GCSReady = v.Failure == nil; v.GCSReady && c.config.wantsSize() {
		c.askSize(ctx, v, gcs)
	}
}

func (c *checker) askAlive(ctx context.Context, v *visit, gcs *client, wire *tap) {
	reply, failed := gcs.checkAlive(ctx)
	heard := wire.heard()
	if failed != nil && heard.protocol() != http2 {
		c.explainGreeting(ctx, v, heard, failed)
		return
	}
	v.passAt(heard.at, "grpc", "HTTP/2")
	if failed != nil {
		step := "gcs"
		if failed.code == codes.Unauthenticated {
			step = "authentication"
		}
		v.fail(step, explainCall(ctx, v.endpoint, c.token, failed))
		return
	}
	// One call serves both steps; its time is the GCS's.
	if c.token == nil {
		v.passAt(v.mark, "authentication", "no token needed")
	} else {
		v.passAt(v.mark, "authentication", "passed with the token from "+c.token.origin)
	}

	if failure := c.explainStatus(v, reply.GetStatus()); failure != nil {
		v.fail("gcs", failure)
		return
	}
	v.RayVersion = c.serverText(reply.GetRayVersion())
	version := cmp.Or(v.RayVersion, "of an unknown version")
	if want := c.config.RayVersion; want != "" && want != v.RayVersion {
		v.fail("gcs", failf(VersionMismatch, fmt.Errorf("CheckAlive gave the version %q", v.RayVersion), "the cluster runs Ray %s, not %s", version, want))
		return
	}
	v.pass("gcs", "alive, Ray "+version)
}

// explainStatus returns nil for a status that is OK.
func (c *checker) explainStatus(v *visit, status *raypb.Status) *Failure {
	if status.GetCode() == raypb.StatusOK {
		return nil
	}
	err := fmt.Errorf("status %d, message \"%s\"", status.GetCode(), c.token.redact(string(status.GetMessage())))
	return failf(GCSError, err, "the GCS at %s answered with the error status %d", v.endpoint, status.GetCode())
}

func (c *checker) serverText(raw []byte) string {
	return text.Line(c.token.redact(string(raw)), maxServerText)
}
