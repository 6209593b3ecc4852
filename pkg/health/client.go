package health

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	grpcbackoff "google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
)

// bufferBytes fits a whole CheckAlive. gRPC would take 32 KiB each way, at every attempt.
const bufferBytes = 2 << 10

// client makes gRPC calls over one connection that is already open.
type client struct {
	channel *grpc.ClientConn
	token   *token
}

func newClient(conn net.Conn, authority string, token *token, timeout time.Duration) (*client, error) {
	var used atomic.Bool
	channel, err := grpc.NewClient("passthrough:///gcs",
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if used.Swap(true) {
				return nil, errors.New("the connection was closed")
			}
			return conn, nil
		}),
		// TLS, where it is on, is already inside conn.
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithAuthority(authority),
		grpc.WithUserAgent("gcs-waiter"),
		grpc.WithNoProxy(),
		grpc.WithDisableRetry(),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: grpcbackoff.DefaultConfig, MinConnectTimeout: timeout}),
		grpc.WithReadBufferSize(bufferBytes),
		grpc.WithWriteBufferSize(bufferBytes),
		grpc.WithMaxHeaderListSize(maxHeaderBytes),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReplyBytes)),
	)
	return &client{channel, token}, err
}

// callError is a failed call, with what grpc-go's status leaves out.
type callError struct {
	code    codes.Code
	message string
	// fromServer is false where grpc-go made the status up.
	fromServer bool
	viaEnvoy   bool
	tooLarge   bool
	// httpStatus is set if the peer answered as a web server.
	httpStatus string
}

func (e *callError) Error() string {
	return strings.TrimSuffix("gRPC status "+e.code.String()+": "+e.message, ": ")
}

func (c *client) call(ctx context.Context, path string, request, reply any, options ...grpc.CallOption) *callError {
	if c.token != nil {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.token.secret())
	}
	var header, trailer metadata.MD
	err := c.channel.Invoke(ctx, path, request, reply, append(options, grpc.Header(&header), grpc.Trailer(&trailer))...)
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	failed := &callError{
		code:       s.Code(),
		message:    c.token.redact(s.Message()),
		fromServer: len(trailer) > 0 || len(header) > 0,
		viaEnvoy:   slices.ContainsFunc(metadata.Join(header, trailer).Get("server"), func(s string) bool { return strings.Contains(s, "envoy") }),
		// grpc-go offers these two only as text. Tests hold us to its wording.
		tooLarge: s.Code() == codes.ResourceExhausted && strings.Contains(s.Message(), "larger than max"),
	}
	_, failed.httpStatus, _ = strings.Cut(failed.message, "unexpected HTTP status code received from server: ")
	return failed
}

func (c *client) checkAlive(ctx context.Context) (*raypb.CheckAliveReply, *callError) {
	reply := &raypb.CheckAliveReply{}
	failed := c.call(ctx, raypb.CheckAlive, &raypb.Empty{}, reply)
	if failed != nil && failed.code == codes.Unimplemented {
		failed = c.call(ctx, raypb.LegacyCheckAlive, &raypb.Empty{}, reply)
	}
	return reply, failed
}
